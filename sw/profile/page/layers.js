// The table of layers. A row opens to show its figures.
function layerDetails(layer) {
  const rows = causesOf(layer).map((cause) =>
    html(
      "tr",
      {},
      html("td", {}, swatch(colour(cause)), cause.label),
      html("td", { class: "number" }, perSample(cause.cycles)),
      html("td", { class: "number" }, percent(cause.cycles, layer.cycles)),
      html("td", { class: "quiet" }, cause.meaning),
    ),
  );
  const work =
    `In these cycles: ${perSample(layer.macs)} multiply-accumulates, ` +
    `${perSample(layer.read)} bytes read and ${perSample(layer.written)} written.`;
  return html(
    "div",
    { class: "more" },
    html("p", { class: "quiet" }, layer.name),
    html("p", {}, layer.sentence),
    html("table", {}, rows),
    html("p", {}, work),
  );
}

function layerRow(layer, length) {
  const summary = html(
    "summary",
    { class: "row" },
    html("span", { class: "number quiet" }, String(layer.index)),
    html("span", { class: "name", title: layer.name }, html("bdi", {}, layer.name)),
    html("span", { class: "operator", title: layer.operator }, layer.operator),
    html("span", { class: "number" }, perSample(layer.cycles)),
    html("span", { class: "number share" }, percent(layer.cycles, data.total.cycles)),
    html("span", { class: "causes" }, causeBar(layer, length)),
  );
  const row = html("details", { id: `layer-${layer.index}` }, summary);
  row.addEventListener("toggle", () => row.append(layerDetails(layer)), { once: true });
  return row;
}

function drawLayers() {
  const wanted = byId("filter").value.toLowerCase();
  const shown = timedLayers.filter((layer) => `${layer.name} ${layer.operator}`.toLowerCase().includes(wanted));
  if (byId("order").value === "cycles") shown.sort((a, b) => b.cycles - a.cycles);
  const most = largest(shown.map((layer) => layer.cycles));
  const length = (layer) => (byId("scale").value === "share" ? 1 : layer.cycles / most);
  byId("layers").replaceChildren(html("div", {}, shown.map((layer) => layerRow(layer, length(layer)))));

  const untimed = data.layers.length - timedLayers.length;
  byId("layers-note").textContent =
    `${whole(shown.length)} of ${whole(data.layers.length)} shown.` +
    (untimed > 0 ? ` With no cycles of their own, such as those fused into another: ${whole(untimed)}.` : "");
}

function openLayer(layer) {
  if (!byId(`layer-${layer.index}`)) {
    byId("filter").value = "";
    drawLayers();
  }
  const row = byId(`layer-${layer.index}`);
  row.open = true;
  row.scrollIntoView({ block: "center" });
}

