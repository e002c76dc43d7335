// Builds the summary and the tree from the page's data. Text from the app only ever goes into text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const [tree, search, everything] = ["tree", "search", "everything"].map(byId);
const roots = data.flow.map(({ label, nodes }) => ({ text: label, style: "heading", children: nodes }));
// The page starts with about this many rows open.
const FIRST_ROWS = 36;
// The source pane shows at most this many lines on each side of the chosen one.
const SOURCE_LINES = 40;

function element(tag, className, ...content) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...content);
  return made;
}

const placeText = ([file, line]) => (line ? `${file}:${line}` : file);

function words(node) {
  const parts = [element("span", node.style, node.text ?? "")];
  (node.items ?? []).forEach((item, index) => {
    parts.push(index ? element("span", "faint", " · ") : " ", element("span", /(^|^\S+ |, )~/.test(item) ? "guess" : node.style, item));
  });
  if (node.aside) parts.push(" ", element("span", "faint", node.aside));
  if (node.effects) parts.push(element("span", "effects", ` ⇒ ${node.effects.join(", ")}`));
  return element("span", "words", ...parts);
}

// The tree

const allUnder = (node) => node.children ?? data.steps[node.step]?.nodes ?? [];
const shownUnder = (node) => allUnder(node).filter((child) => everything.checked || !child.quiet);
const itemsUnder = (item) => [...(item.querySelector(":scope > ul")?.children ?? [])];
const isOpen = (item) => item.ariaExpanded === "true";
const visible = (items) => items.flatMap((item) => [item, ...(isOpen(item) ? visible(itemsUnder(item)) : [])]);

function treeItem(node) {
  const row = element("div", "row", words(node));
  if (node.place) row.append(element("span", "place", placeText(node.place).split("/").pop()));
  const item = Object.assign(element("li", "", row), { node, role: "treeitem", tabIndex: -1 });
  if (shownUnder(node).length) item.ariaExpanded = "false";
  return item;
}

function setOpen(item, open) {
  if (!item.ariaExpanded) return;
  item.ariaExpanded = String(open);
  if (open && !itemsUnder(item).length) {
    item.append(Object.assign(element("ul", "", ...shownUnder(item.node).map(treeItem)), { role: "group" }));
  }
}

// Opens the sections, then the action's nearest calls while there is room.
function plant() {
  const sections = roots.filter((root) => shownUnder(root).length).map(treeItem);
  tree.replaceChildren(...sections);
  sections.forEach((section) => setOpen(section, true));
  const action = sections.find((section) => section.node.text === "Flow");
  const waiting = action ? itemsUnder(action) : [];
  let rows = visible(sections).length;
  for (const item of waiting) {
    const more = shownUnder(item.node).length;
    if (item.node.step && (rows + more > FIRST_ROWS || item.node.style === "send")) continue;
    rows += more;
    setOpen(item, true);
    waiting.push(...itemsUnder(item));
  }
  if (sections.length) choose(action ?? sections[0]);
}

let chosen;

function choose(item) {
  if (chosen) Object.assign(chosen, { ariaSelected: "false", tabIndex: -1 });
  chosen = Object.assign(item, { ariaSelected: "true", tabIndex: 0 });
  item.firstChild.scrollIntoView({ block: "nearest" });
  const step = data.steps[item.node.step ?? (item.node.style === "heading" ? 0 : -1)];
  const places = [item.node.place, step?.place].filter(Boolean);
  const distinct = new Map(places.map((place) => [placeText(place), place]));
  const excerpts = [...distinct.values()].flatMap((place, index) => excerpt(place, index + 1 < distinct.size));
  byId("source").replaceChildren(...excerpts);
  byId("source").scrollTo(0, 0);
}

// A call is shown briefly above the method that it runs.
function excerpt(place, brief) {
  const [file, line] = place;
  const lines = Object.hasOwn(data.sources, file) ? data.sources[file] : {};
  const heading = element("h2", "", placeText(place));
  if (!(line in lines)) return [heading, element("p", "faint", "This page does not hold the source of this file.")];
  let [first, last] = [line, line];
  while (first - 1 in lines && line - first < (brief ? 2 : 4)) first--;
  while (last + 1 in lines && last - line < (brief ? 2 : SOURCE_LINES)) last++;
  const code = element("pre");
  for (let number = first; number <= last; number++) {
    code.appendChild(element(number === line ? "mark" : "span", "", lines[number])).dataset.line = number;
  }
  return [heading, code];
}

tree.addEventListener("click", ({ target }) => {
  const item = target.closest(".row")?.parentElement;
  if (!item) return;
  // A click on the text of an open row only chooses it, so that reading its source does not close it.
  if (item === chosen || !isOpen(item) || target.matches(".row")) setOpen(item, !isOpen(item));
  choose(item);
  item.focus({ preventScroll: true });
});

tree.addEventListener("keydown", (event) => {
  const items = visible([...tree.children]);
  const position = items.indexOf(chosen);
  const toggle = () => setOpen(chosen, !isOpen(chosen));
  const move = {
    ArrowDown: () => items[position + 1],
    ArrowUp: () => items[position - 1],
    ArrowRight: () => (isOpen(chosen) ? items[position + 1] : toggle()),
    ArrowLeft: () => (isOpen(chosen) ? toggle() : chosen.parentElement.closest("li")),
    Home: () => items[0],
    End: () => items.at(-1),
    Enter: toggle,
    " ": toggle,
  }[event.key];
  if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  choose(move() ?? chosen);
  chosen.focus({ preventScroll: true });
});

// Search

// Every node, nearest first, with the node above it on its shortest path.
const parents = new Map(roots.map((root) => [root, null]));
for (const node of parents.keys()) {
  for (const child of allUnder(node)) if (!parents.has(child)) parents.set(child, node);
}

let matches = [];
let current = 0;

function reveal(node) {
  const path = [];
  for (let above = node; above; above = parents.get(above)) path.unshift(above);
  if (!everything.checked && path.some((step) => step.quiet)) {
    everything.checked = true;
    plant();
  }
  let item;
  for (const step of path) {
    if (item) setOpen(item, true);
    item = (item ? itemsUnder(item) : [...tree.children]).find((candidate) => candidate.node === step);
  }
  choose(item);
}

function goToMatch(index) {
  current = (index + matches.length) % matches.length;
  byId("matches").textContent = matches.length ? `${current + 1} of ${matches.length}` : search.value && "No match";
  if (matches.length) reveal(matches[current]);
}

function findMatches() {
  const wanted = search.value.trim().toLowerCase();
  const said = (node) => [node.text, node.aside, data.steps[node.step]?.id, node.place && placeText(node.place)];
  const found = wanted ? [...parents.keys()].filter((node) => said(node).join("\n").toLowerCase().includes(wanted)) : [];
  matches = [...found.filter((node) => !node.quiet), ...found.filter((node) => node.quiet)];
  current = -1;
  byId("matches").textContent = wanted && (matches.length ? `${matches.length} found` : "No match");
}

search.addEventListener("input", findMatches);
search.addEventListener("keydown", (event) => {
  if (event.key === "Enter") goToMatch(event.shiftKey ? Math.max(current, 0) - 1 : current + 1);
  if (event.key === "ArrowDown" || event.key === "Escape") chosen?.focus({ preventScroll: true });
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search) return;
  event.preventDefault();
  search.focus();
  search.select();
});

byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});

for (const { label, nodes } of data.summary) {
  const line = (node) => element("div", "", words(node), node.place ? element("span", "faint", `  ${placeText(node.place)}`) : "");
  byId("summary").append(element("dt", "", label), element("dd", "", ...nodes.map(line)));
}
everything.checked = data.everything;
everything.addEventListener("change", plant);
plant();
