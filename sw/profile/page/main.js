// The summary at the top, the units' table, and the start of it all.
function drawHeader() {
  const { total, samples } = data;
  document.title = `${data.title} on ${data.chip}: vtpu profile`;
  byId("title").textContent = `${data.title} on ${data.chip}`;
  byId("conditions").textContent =
    `Simulated RTL with a ${data.array} × ${data.array} array at ${whole(data.clockMhz)} MHz, and ` +
    (data.idealMemory ? "an ideal memory. " : "the HBM model. ") +
    (samples > 1 ? `Counts are the means of ${whole(samples)} samples.` : "One sample.");
  byId("notes").replaceChildren(...data.notes.map((note) => html("p", { class: "note" }, note)));
  const figures = [
    ["Cycles", perSample(total.cycles)],
    ["Time", `${(ratio(total.cycles, samples) / data.clockMhz).toLocaleString("en-US")} µs`],
    ["MXU utilization", percent(total.macs, total.cycles * data.array ** 2)],
    ["Bytes read", perSample(total.read)],
    ["Bytes written", perSample(total.written)],
    ["HBM row hits", data.idealMemory ? "–" : percent(total.rowHits, total.requests)],
  ];
  byId("figures").replaceChildren(
    ...figures.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))),
  );
}

function finding(layer) {
  const open = (event) => {
    event.preventDefault();
    openLayer(layer);
  };
  const cost = `${perSample(layer.cycles)} cycles, ${percent(layer.cycles, data.total.cycles)} of all`;
  return html(
    "li",
    { style: `border-color: ${colour(limitOf(layer))}` },
    html("a", { href: `#layer-${layer.index}`, title: layer.name, click: open }, html("bdi", {}, layerTitle(layer))),
    html("span", { class: "quiet" }, ` ${[layer.operator, cost].filter(Boolean).join(", ")}`),
    html("div", {}, layer.sentence),
  );
}

function drawSummary() {
  const entry = (cause) =>
    html(
      "li",
      { title: cause.meaning },
      swatch(colour(cause)),
      `${cause.label} `,
      html("span", { class: "quiet" }, percent(cause.cycles, data.total.cycles)),
    );
  byId("total").replaceChildren(causeBar(data.total, 1));
  byId("legend").replaceChildren(...causesOf(data.total).map(entry));
  const key = (cause) => html("li", { title: cause.meaning }, swatch(colour(cause)), cause.label);
  byId("layers-legend").replaceChildren(...causesOf(data.total).map(key));
  byId("findings").replaceChildren(...data.costliest.map((index) => finding(data.layers[index])));
}

function drawUnits() {
  const cell = (cycles) => {
    const style = `background: rgb(63 111 209 / ${0.4 * ratio(cycles, data.total.cycles)})`;
    return html("td", { class: "number", style }, cycles === 0 ? "" : percent(cycles, data.total.cycles));
  };
  const heading = html("tr", {}, ["", ...data.activityNames].map((name) => html("th", {}, name)));
  const rows = data.unitNames.map((name, i) => html("tr", {}, html("th", {}, name), data.total.units[i].map(cell)));
  byId("units").replaceChildren(html("table", {}, heading, rows));
}

function drawCharts() {
  drawRoofline();
  drawOverTime();
}

drawHeader();
drawPod();
drawSummary();
setUpStepper();
drawLayers();
drawUnits();
drawCharts();
for (const id of ["order", "scale", "filter"]) byId(id).addEventListener("input", drawLayers);
addEventListener("resize", drawCharts);
