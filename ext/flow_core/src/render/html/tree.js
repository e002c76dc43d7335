// The tree. Text from the app only ever goes into text nodes.

const [tree, search, everything] = ["tree", "search", "everything"].map(byId);
// The page starts with about this many rows open.
const FIRST_ROWS = 36;

function element(tag, className, ...content) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...content);
  return made;
}

const placeText = ([file, line]) => (line ? `${file}:${line}` : file);
const shortPlace = (place) => placeText(place).split("/").pop();

// `wrap` may make a link of an item.
function words(node, wrap = (item) => item) {
  const parts = [element("span", node.style, node.text)];
  node.items.forEach((item, index) => {
    parts.push(index ? element("span", "faint", " · ") : " ", element("span", /(^|^\S+ |, )~/.test(item) ? "guess" : node.style, wrap(item)));
  });
  if (node.aside) parts.push(" ", element("span", "faint", node.aside));
  if (node.effects) parts.push(element("span", "effects", ` ⇒ ${node.effects}`));
  return element("span", "words", ...parts);
}

const shownUnder = (node) => allUnder(node).filter((child) => everything.checked || !child.quiet);
const itemsUnder = (item) => [...(item.querySelector(":scope > ul")?.children ?? [])];
const isOpen = (item) => item.ariaExpanded === "true";
const visible = (items) => items.flatMap((item) => [item, ...(isOpen(item) ? visible(itemsUnder(item)) : [])]);

function treeItem(node, above) {
  const row = element("div", "row", words(node));
  if (node.place) row.append(element("span", "place", shortPlace(node.place)));
  const item = Object.assign(element("li", "", row), { node, path: [...above, node], role: "treeitem", tabIndex: -1 });
  if (shownUnder(node).length) item.ariaExpanded = "false";
  return item;
}

function setOpen(item, open) {
  if (!item.ariaExpanded) return;
  item.ariaExpanded = String(open);
  if (open && !itemsUnder(item).length) {
    const items = shownUnder(item.node).map((node) => treeItem(node, item.path));
    item.append(Object.assign(element("ul", "", ...items), { role: "group" }));
  }
}

// Opens the sections, then the action's nearest calls while there is room. Gives the item to start at.
function plant() {
  const sections = roots.filter((root) => shownUnder(root).length).map((root) => treeItem(root, []));
  tree.replaceChildren(...sections);
  sections.forEach((section) => setOpen(section, true));
  const action = sections.find((section) => section.node.text === "Flow");
  const waiting = action ? itemsUnder(action) : [];
  let rows = visible(sections).length;
  for (const item of waiting) {
    const more = shownUnder(item.node).length;
    if (item.node.stepId && (rows + more > FIRST_ROWS || item.node.style === "send")) continue;
    rows += more;
    setOpen(item, true);
    waiting.push(...itemsUnder(item));
  }
  return action ?? sections[0];
}

// Opens the path as far as its rows are shown, and gives the last of those.
function openTo(path) {
  let item;
  for (const node of path) {
    if (item) setOpen(item, true);
    const next = (item ? itemsUnder(item) : [...tree.children]).find((candidate) => candidate.node === node);
    if (!next) break;
    item = next;
  }
  return item;
}
