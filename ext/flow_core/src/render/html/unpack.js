// Makes this page's rows and steps from the pool, which it may share with other pages.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const STYLES = ["plain", "faint", "guard", "guess", "gap", "write", "send", "answer"];
const { texts } = pool;

const unpackPlace = (file, line) => (file ? [texts[file], line] : undefined);

// `holder` is the step in whose code the row stands.
function unpackRow(position, holder) {
  const [text = 0, style = 0, file, line, step, children = [], aside = 0, effects = 0, items = []] = pool.rows[position];
  return {
    text: texts[text],
    style: STYLES[style >> 1],
    quiet: style % 2 === 1,
    place: unpackPlace(file, line),
    stepId: step ? texts[step] : undefined,
    children: children.map((child) => unpackRow(child, holder)),
    aside: texts[aside],
    effects: texts[effects],
    items: items.map((item) => texts[item]),
    holder,
  };
}

const steps = new Map();
for (const [id, file, line, rows] of data.steps.map((position) => pool.steps[position])) {
  const step = { id: texts[id], place: unpackPlace(file, line) };
  step.nodes = rows.map((row) => unpackRow(row, step));
  if (!steps.has(step.id)) steps.set(step.id, step);
}
const [entryStep] = steps.values();

const unpackSection = ([text, rows]) => ({ text, style: "heading", items: [], children: rows.map((row) => unpackRow(row, entryStep)) });
const roots = data.flow.map(unpackSection);
const allUnder = (node) => (node.children.length ? node.children : (steps.get(node.stepId)?.nodes ?? []));

// Every row, nearest first, with the row above it on its shortest path.
const parents = new Map(roots.map((root) => [root, null]));
for (const node of parents.keys()) {
  for (const child of allUnder(node)) if (!parents.has(child)) parents.set(child, node);
}

// A path is the rows from a section down to one row. An address names it by the position of each.
function shortestPath(node) {
  const path = [];
  for (let above = node; above; above = parents.get(above)) path.unshift(above);
  return path;
}

const positionsOf = (path) => path.map((node, depth) => (depth ? allUnder(path[depth - 1]) : roots).indexOf(node)).join(".");

function pathAt(positions) {
  const path = [];
  for (const position of positions.split(".")) {
    const node = (path.length ? allUnder(path.at(-1)) : roots)[/^\d+$/.test(position) ? position : -1];
    if (!node) break;
    path.push(node);
  }
  return path;
}
