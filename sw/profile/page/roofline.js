// Both axes are logarithmic. Layers with no work or no traffic stand in strips outside them.
function logScale(least, most, from, to) {
  const scale = (value) => from + ((to - from) * Math.log(value / least)) / Math.log(most / least);
  const [low, high] = [Math.ceil(Math.log2(least)), Math.floor(Math.log2(most))];
  const stride = Math.ceil(((high - low) * 48) / Math.abs(to - from));
  scale.ticks = [];
  for (let power = low; power <= high; power += stride) scale.ticks.push(2 ** power);
  return scale;
}

function rooflineDots(points, place) {
  const most = largest(points.map(({ layer }) => layer.cycles));
  const dots = [];
  const labels = [];
  const taken = [];
  for (const point of points.sort((a, b) => b.layer.cycles - a.layer.cycles)) {
    const { layer, intensity, rate } = point;
    const [cx, cy] = place(point);
    const r = 3 + 8 * Math.sqrt(layer.cycles / most);
    const traffic = Number.isFinite(intensity) ? `${brief(intensity)} a byte` : "no bytes moved";
    const title = svg("title", {}, `${layerTitle(layer)}\n${brief(rate)} MACs a cycle, ${traffic}\n${layer.sentence}`);
    dots.push(svg("circle", { cx, cy, r, fill: colour(limitOf(layer)), click: () => openLayer(layer) }, title));
    if (taken.length >= 24 || taken.some(([x, y]) => Math.abs(x - cx) < 24 && Math.abs(y - cy) < 24)) continue;
    taken.push([cx, cy]);
    labels.push(svgText(cx, cy - r - 3, "middle", String(layer.index), { class: "label" }));
  }
  return [...dots, ...labels];
}

function drawRoofline() {
  const points = timedLayers.map((layer) => ({
    layer,
    rate: layer.macs / layer.cycles,
    intensity: layer.macs === 0 ? 0 : layer.macs / (layer.read + layer.written),
  }));
  const peak = data.array ** 2;
  const ridge = peak / data.peakBandwidth;
  const intensities = [ridge, ...points.map((point) => point.intensity).filter((x) => x > 0 && x < Infinity)];
  const leastX = Math.min(smallest(intensities) / 2, ridge / 8);
  const mostX = Math.max(largest(intensities) * 2, ridge * 8);
  const rates = points.map((point) => point.rate).filter((rate) => rate > 0);
  const leastY = Math.min(leastX * data.peakBandwidth, smallest(rates) / 2);

  const hasStrip = rates.length < points.length;
  const [width, height] = [byId("roofline").clientWidth, hasStrip ? 400 : 340];
  const [left, right, top, bottom] = [62, width - 52, 8, 296];
  const x = logScale(leastX, mostX, left, right);
  const y = logScale(leastY, peak * 2, bottom, top);
  const [noBytesX, noWorkY] = [right + 28, height - 14];
  // Layers with no work are spread along their strip in the program's order.
  const place = ({ layer, intensity, rate }) =>
    rate === 0
      ? [left + ((right - left) * (layer.index + 0.5)) / data.layers.length, noWorkY]
      : [intensity === Infinity ? noBytesX : x(intensity), y(rate)];

  const roof = [[left, y(leastX * data.peakBandwidth)], [x(ridge), y(peak)], [right, y(peak)]];
  const middle = (top + bottom) / 2;
  const tick = (value) => (value < 1 ? brief(value) : whole(value));
  const strip = [
    gridLine(left, noWorkY, right, noWorkY),
    svgText(left, noWorkY - 28, "start", "Layers with no multiply-accumulates, in order"),
  ];
  const parts = [
    ...x.ticks.flatMap((t) => [gridLine(x(t), top, x(t), bottom), svgText(x(t), bottom + 16, "middle", tick(t))]),
    ...y.ticks.flatMap((t) => [gridLine(left, y(t), right, y(t)), svgText(left - 6, y(t) + 4, "end", tick(t))]),
    ...(hasStrip ? strip : []),
    svgText(noBytesX, bottom + 16, "middle", "∞"),
    svgText((left + right) / 2, bottom + 34, "middle", "Multiply-accumulates for each byte of memory traffic"),
    svgText(12, middle, "middle", "Multiply-accumulates a cycle", { transform: `rotate(-90 12 ${middle})` }),
    svg("polyline", { class: "roof", points: roof.join(" ") }),
    svgText(right, top + 10, "end", `MXU: ${whole(peak)}`, { class: "label" }),
    svgText(left + 4, top + 10, "start", `Memory: ${brief(data.peakBandwidth)} bytes a cycle`, { class: "label" }),
    ...rooflineDots(points, place),
  ];
  byId("roofline").replaceChildren(svg("svg", { width, height, role: "img", "aria-label": "Roofline" }, parts));
}

