// This file turns the page's data into elements: a cell's details, a job's graph and a TaskManager's memory.

const details = JSON.parse(document.getElementById("details").textContent);
const meanings = new Map(Object.entries(details.meanings));

// Strings among the children become text nodes, so nothing in the data is ever parsed as markup.
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value) node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter(Boolean));
  return node;
}

function focusOn(node) {
  if (node.tabIndex < 0) node.tabIndex = -1;
  node.focus({ preventScroll: true });
}

function bringUp(node) {
  node.scrollIntoView({ block: "start" });
  focusOn(node);
}

function detailTable({ title, note, rows }) {
  if (!rows) return [];
  const name = (row) => {
    if (row.layer) return element("span", { class: "layer", "data-winner": row.layer }, row.name);
    return row.href ? element("a", { href: row.href }, row.name) : row.name;
  };
  const line = (row) =>
    element("tr", { "data-mark": row.mark },
      element("th", { scope: "row" }, name(row)),
      element("td", {},
        element("code", {}, row.value),
        row.mark && element("em", { title: meanings.get(row.mark) }, row.mark),
        (row.layer === "default" && row.note ? [row.note] : [meanings.get(row.layer), row.note]).map((text) => text && element("small", {}, text))));
  return [element("h4", {}, title), note && element("p", { class: "about" }, note), element("table", {}, rows.map(line))];
}

function cellDetails(cell) {
  const run = details.runs[cell.run];
  const links = [...(cell.evidence ?? []), ...(run.links ?? [])];
  const tag = cell.tag ?? cell.outcome;
  return element("div", { "data-outcome": cell.outcome },
    element("button", { class: "back" }, "Back to the grid"),
    element("p", { class: "run" }, element("em", { title: meanings.get(tag) }, tag), " ", run.id),
    element("h3", {}, cell.heading),
    cell.summary && element("p", {}, cell.summary),
    (cell.words ?? []).map((word) => element("p", { class: "about" }, element("b", {}, word), ": ", meanings.get(word))),
    cell.reason && element("pre", {}, cell.reason),
    [run.about, ...(run.notes ?? [])].map((note) => note && element("p", { class: "about" }, note)),
    [{ title: "Where it was given", rows: cell.ladder }, ...(cell.tables ?? [])].map(detailTable),
    links.length > 0 && element("h4", {}, "Evidence"),
    element("p", { class: "links" }, links.map((link) => element("a", { href: link.href }, link.text))),
    run.memory && [element("h4", {}, "A TaskManager's memory"), memoryBar(run.memory)]);
}

function memoryBar({ total, slices, flags }) {
  const slice = (part) => {
    const node = element("span", { title: `${part.name} ${part.size}` });
    node.style.flexGrow = part.bytes;
    return node;
  };
  return [
    element("p", {}, total),
    element("div", { class: "memory", "aria-hidden": "true" }, slices.map(slice)),
    element("ul", { class: "memory-key" }, slices.map((part) => element("li", {}, part.name, " ", element("b", {}, part.size)))),
    flags && element("p", { class: "flags" }, flags),
  ];
}

// The style sheet lays the vertices out in stages, from left to right or downwards. The edges follow wherever they end up.
function jobGraph(vertices) {
  const stages = [];
  const boxes = vertices.map((vertex) => {
    const inputs = (vertex.inputs ?? []).map((edge) => `${edge.ship} from ${vertices[edge.from].name}`);
    const box = element("div", { class: "vertex", "data-winner": vertex.layer, title: inputs.join("\n") },
      element("span", {}, vertex.name),
      element("p", {}, "parallelism ", element("b", {}, vertex.parallelism)),
      element("small", {}, vertex.source));
    (stages[vertex.depth] ??= element("div", { class: "stage" })).append(box);
    return box;
  });
  const svg = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const edges = svg("svg");
  const graph = element("div", { class: "graph" }, edges, stages);
  new ResizeObserver(() => {
    const downwards = getComputedStyle(graph).flexDirection === "column";
    edges.replaceChildren(...vertices.flatMap((vertex, to) => (vertex.inputs ?? []).map(({ from }) => {
      const path = svg("path");
      path.setAttribute("d", edgePath(boxes[from], boxes[to], downwards, vertex.depth - vertices[from].depth > 1 && graph));
      return path;
    })));
  }).observe(graph);
  return element("div", { class: "graph-frame", tabindex: "0", role: "region", "aria-label": "The job graph" }, graph);
}

// An edge that skips a stage runs along the rim of the graph, since it would otherwise vanish behind a vertex.
function edgePath(from, to, downwards, around) {
  const span = (box) => {
    const x = [box.offsetLeft, box.offsetWidth], y = [box.offsetTop, box.offsetHeight];
    const [along, across] = downwards ? [y, x] : [x, y];
    return { start: along[0], end: along[0] + along[1], middle: across[0] + across[1] / 2 };
  };
  const at = (along, across) => (downwards ? `${across} ${along}` : `${along} ${across}`);
  const curve = (a, aAcross, b, bAcross) => `C${at((a + b) / 2, aAcross)} ${at((a + b) / 2, bAcross)} ${at(b, bAcross)}`;
  const a = span(from), b = span(to), tip = b.start - 1, foot = tip - 6, bend = 26;
  let way = curve(a.end, a.middle, foot, b.middle);
  if (around) {
    const rim = (downwards ? around.offsetWidth : around.offsetHeight) - 3;
    way = `${curve(a.end, a.middle, a.end + bend, rim)} L${at(foot - bend + 6, rim)} ${curve(foot - bend + 6, rim, foot, b.middle)}`;
  }
  return `M${at(a.end, a.middle)} ${way} L${at(tip, b.middle)} M${at(foot, b.middle - 4)} L${at(tip, b.middle)} L${at(foot, b.middle + 4)}`;
}

function drawPicture(place) {
  const { graph, memory } = details.pictures[place.dataset.picture];
  place.append(element("div", {}, graph ? jobGraph(graph) : memoryBar(memory)));
}
