// Every chip of a pod, and what left on each of its links.
function drawPod() {
  const { pod } = data;
  if (!pod) return;
  byId("pod").hidden = false;
  const note = byId("pod-note");
  note.textContent =
    `A ${pod.shape}, with ${pod.links}. The rest of this page is about ${pod.watched}, which --watch-chip chooses.`;
  if (pod.chips.length === 0) return;
  note.append(" The table counts all samples, and a link's share is of what it could have carried in its chip's cycles.");
  const shaded = (share, ...children) =>
    html("td", { class: "number", style: `background: rgb(63 111 209 / ${0.4 * share})` }, children);
  const linkCell = (link, cycles) => {
    if (!link) return html("td");
    const peak = cycles * pod.linkBytes;
    const retries = link.retries > 0 ? `, ${whole(link.retries)} retries` : "";
    const detail = html("div", { class: "quiet" }, `${whole(link.sent)} bytes to chip ${link.to}${retries}`);
    return shaded(ratio(link.sent, peak), percent(link.sent, peak), detail);
  };
  const row = ({ name, cycles, rows, links }) =>
    html(
      "tr",
      {},
      html("th", {}, name),
      html("td", { class: "number" }, whole(cycles)),
      shaded(ratio(rows, cycles), percent(rows, cycles)),
      links.map((link) => linkCell(link, cycles)),
    );
  const heading = html("tr", {}, ["", "cycles", "MXU busy", ...pod.linkNames].map((name) => html("th", {}, name)));
  byId("chips").replaceChildren(html("table", {}, heading, pod.chips.map(row)));
}
