// Steps through the cells of a small array. A cell's values are its input, weight, spare weight and sum.
function drawStep() {
  const position = byId("step").valueAsNumber;
  const { cycle, cells } = data.steps[position];
  const before = data.steps[Math.max(0, position - 1)].cells;
  const boxes = cells.map((values, i) => {
    const lines = ["input", "weight", "spare", "sum"].flatMap((name, field) => [
      html("span", { class: "quiet" }, name),
      html("span", { class: values[field] === before[i][field] ? "number" : "number changed" }, values[field]),
    ]);
    const title = `Row ${Math.floor(i / data.array)}, column ${i % data.array}`;
    return html("div", { class: Number(values[0]) === 0 ? "cell" : "cell multiplies", title }, lines);
  });
  byId("cells").replaceChildren(...boxes);
  byId("step-cycle").textContent = `Cycle ${whole(cycle)}`;
}

function setUpStepper() {
  byId("stepper").hidden = data.steps.length === 0;
  if (data.steps.length === 0) return;
  // In a long run the layers matter more.
  const isLong = data.allSteps > data.steps.length;
  if (isLong) document.body.append(byId("stepper"));
  // Cells keep their size from step to step.
  const longest = largest(data.steps.flatMap(({ cells }) => cells.flat().map((value) => value.length)));
  byId("cells").style.gridTemplateColumns = `repeat(${data.array}, ${8.5 + longest}ch)`;
  byId("steps-note").textContent =
    "Green cells hold an input, and red values have just changed. Cycles with no step are left out." +
    (isLong ? ` Here are the first ${data.steps.length} of ${whole(data.allSteps)} steps.` : "");

  const slider = byId("step");
  slider.max = data.steps.length - 1;
  const move = (steps) => {
    slider.valueAsNumber += steps;
    drawStep();
  };
  let timer = null;
  const togglePlay = () => {
    if (timer === null && slider.value === slider.max) move(-data.steps.length);
    clearInterval(timer);
    timer = timer === null ? setInterval(() => (slider.value === slider.max ? togglePlay() : move(1)), 600) : null;
    byId("play").textContent = timer === null ? "Play" : "Pause";
  };
  slider.addEventListener("input", drawStep);
  byId("step-back").addEventListener("click", () => move(-1));
  byId("step-on").addEventListener("click", () => move(1));
  byId("play").addEventListener("click", togglePlay);
  drawStep();
}

