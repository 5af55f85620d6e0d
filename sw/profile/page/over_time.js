// Charts of the first sample, over bands that show its layers.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
}

// Neighbouring bins are joined until each is a few pixels wide.
function joinedBins(pixels) {
  const { bins, binCycles, cycles } = data.overTime;
  const count = Math.max(1, Math.round((3 * bins.length) / pixels));
  const joined = [];
  for (let first = 0; first < bins.length; first += count) {
    const group = bins.slice(first, first + count);
    const bin = { begin: first * binCycles, end: Math.min(cycles, (first + count) * binCycles) };
    for (const key in group[0]) bin[key] = group.reduce((sum, other) => sum + other[key], 0) / group.length;
    joined.push(bin);
  }
  return joined;
}

function layerBands(x, top, bottom) {
  let begin = 0;
  return data.layers
    .filter((layer) => layer.firstSampleCycles > 0)
    .flatMap((layer, position) => {
      const [from, to] = [x(begin), x((begin += layer.firstSampleCycles))];
      const box = { x: from, y: top - 14, width: to - from, height: bottom - top + 14 };
      const attributes = { ...box, class: position % 2 ? "band odd" : "band", click: () => openLayer(layer) };
      const band = svg("rect", attributes, svg("title", {}, layerTitle(layer)));
      const fits = to - from > 8 * String(layer.index).length && timedLayers.length > 1;
      return fits ? [svgText((from + to) / 2, top - 3, "middle", String(layer.index)), band] : [band];
    });
}

// Each of `areas` has a colour, a function from a bin to its value, and perhaps a label.
function timeChart({ title, remark, most, tick, areas }) {
  const { cycles } = data.overTime;
  const [width, height] = [byId("over-time").clientWidth, 116];
  const [left, right, top, bottom] = [62, width - 16, 16, height - 20];
  const x = (cycle) => left + ((right - left) * cycle) / cycles;
  const y = (value) => bottom - ((bottom - top) * Math.min(value, most)) / most;

  const parts = [0, most / 2, most].flatMap((value) => [
    gridLine(left, y(value), right, y(value)),
    svgText(left - 6, y(value) + 4, "end", tick(value)),
  ]);
  const step = roundStep((cycles * 80) / (right - left));
  for (let cycle = 0; cycle <= cycles; cycle += step) {
    parts.push(svgText(x(cycle), height - 5, "middle", compact(cycle)));
  }
  const bins = joinedBins(right - left);
  for (const { colour, value } of areas) {
    const outline = bins.map((bin) => `V${y(value(bin)).toFixed(1)}H${x(bin.end).toFixed(1)}`).join("");
    parts.push(svg("path", { d: `M${left},${bottom}${outline}V${bottom}Z`, fill: colour, "fill-opacity": 0.75 }));
  }
  const key = areas
    .filter((area) => area.label)
    .flatMap((area) => [" ", html("span", { class: "key" }, swatch(area.colour), area.label)]);
  return [
    html("h3", {}, `${title} `, html("span", { class: "quiet" }, remark, key)),
    svg("svg", { width, height, role: "img", "aria-label": title }, parts, layerBands(x, top, bottom)),
  ];
}

function drawOverTime() {
  const { bins, cycles } = data.overTime;
  if (cycles === 0) return;
  const share = { most: 1, tick: (value) => `${100 * value}%` };
  const bytes = (count) => (count >= 1024 ? `${brief(count / 1024)} KiB` : `${brief(count)} B`);
  const fullest = largest(bins.map((bin) => bin.buffer));
  const charts = [
    {
      title: "MXU busy",
      remark: "with useful work or padding",
      ...share,
      areas: [{ colour: "var(--useful)", value: (bin) => bin.busy }],
    },
    {
      title: "Memory bandwidth",
      remark: `in bytes a cycle, of ${brief(data.peakBandwidth)}:`,
      most: Math.max(data.peakBandwidth, largest(bins.map((bin) => Math.max(bin.read, bin.written)))),
      tick: brief,
      areas: [
        { label: "read", colour: "var(--weights)", value: (bin) => bin.read },
        { label: "written", colour: "var(--vector)", value: (bin) => bin.written },
      ],
    },
    !data.idealMemory && {
      title: "HBM row hits",
      remark: "as a share of the requests, where there are any",
      ...share,
      areas: [{ colour: "var(--activate)", value: (bin) => ratio(bin.rowHits, bin.requests) }],
    },
    {
      title: "Buffer occupancy",
      remark: `in bytes written and still to be read: up to ${bytes(fullest)} of ${bytes(data.bufferBytes)}`,
      most: Math.min(data.bufferBytes, 2 ** Math.ceil(Math.log2(Math.max(2, fullest)))),
      tick: bytes,
      areas: [{ colour: "var(--transpose)", value: (bin) => bin.buffer }],
    },
  ];
  byId("over-time").replaceChildren(...charts.filter(Boolean).flatMap(timeChart));
  byId("over-time-note").textContent =
    `The ${data.samples > 1 ? "first sample's" : "run's"} cycles from left to right, with a band for each layer.` +
    (data.idealMemory ? " An ideal memory has no rows to hit." : "");
}

