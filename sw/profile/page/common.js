// The data, and the helpers that all parts of the page share. Text only ever enters the page as text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
data.layers.forEach((layer, index) => (layer.index = index));
const timedLayers = data.layers.filter((layer) => layer.cycles > 0);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const svgText = (x, y, anchor, text, attributes = {}) =>
  svg("text", { x, y, "text-anchor": anchor, ...attributes }, text);
const gridLine = (x1, y1, x2, y2) => svg("line", { class: "grid", x1, y1, x2, y2 });

const whole = (number) => Math.round(number).toLocaleString("en-US");
// Zeros in place of a large number's digits would pass for exact.
const brief = (number) =>
  number >= 1000 ? whole(number) : number.toLocaleString("en-US", { maximumSignificantDigits: 3 });
const compact = (number) => number.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const perSample = (count) => whole(count / Math.max(1, data.samples));
const ratio = (part, all) => (all > 0 ? part / all : 0);
const largest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const smallest = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);

function percent(part, all) {
  const share = 100 * ratio(part, all);
  return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

const colour = (cause) => `var(--${cause.key})`;
const swatch = (background) => html("span", { class: "swatch", style: `background: ${background}` });
const limitOf = (account) => data.causes[account.limit];
const shortName = ({ name }) => ([...name].length > 60 ? `…${[...name].slice(-59).join("")}` : name);
const layerTitle = (layer) => `#${layer.index} ${shortName(layer)}`;

// The causes that have cycles, each with its count.
const causesOf = (account) =>
  data.causes.map((cause, i) => ({ ...cause, cycles: account.causes[i] })).filter(({ cycles }) => cycles > 0);

function causeBar(account, length) {
  const parts = causesOf(account).map((cause) =>
    html("span", {
      style: `flex: ${cause.cycles} 0 0; background: ${colour(cause)}`,
      title: `${cause.label}: ${perSample(cause.cycles)} cycles, ${percent(cause.cycles, account.cycles)}`,
    }),
  );
  return html("span", { class: "bar", style: `width: ${100 * length}%` }, parts);
}

