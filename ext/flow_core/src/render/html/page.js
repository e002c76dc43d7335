// Choosing a row, the address that names it, the search and the summary.

let chosen;

function choose(item) {
  if (!item) return;
  if (chosen) Object.assign(chosen, { ariaSelected: "false", tabIndex: -1 });
  chosen = Object.assign(item, { ariaSelected: "true", tabIndex: 0 });
  item.firstChild.scrollIntoView({ block: "nearest" });
  showChain(item.path);
  showSource(item.path);
}

function show(path, all) {
  const isReplanted = all !== everything.checked || !chosen;
  everything.checked = all;
  const start = isReplanted ? plant() : openTo([roots.find((root) => root.text === "Flow") ?? roots[0]]);
  choose(openTo(path) ?? start);
}

// `how` says whether Back returns to the row that is left.
function go(path, how = "pushState", all = everything.checked || path.some((node) => node.quiet)) {
  show(path, all);
  const address = addressOf(path, all);
  if (address !== location.hash) history[how](null, "", location.href.split("#")[0] + address);
}

function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  show(pathAt(asked.get("row") ?? ""), asked.has("row") ? asked.has("all") : data.everything);
}

tree.addEventListener("click", ({ target }) => {
  const item = target.closest(".row")?.parentElement;
  if (!item) return;
  // A click on the text of an open row only chooses it, so that reading its source does not close it.
  if (item === chosen || !isOpen(item) || target.matches(".row")) setOpen(item, !isOpen(item));
  go(item.path);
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
  go((move() ?? chosen).path, "replaceState");
  chosen.focus({ preventScroll: true });
});

let matches = [];
let current = 0;

function rowsWith(text) {
  const wanted = text.trim().toLowerCase();
  const said = (node) => [node.text, node.aside, node.stepId, node.place && placeText(node.place)];
  const found = wanted ? [...parents.keys()].filter((node) => said(node).join("\n").toLowerCase().includes(wanted)) : [];
  return [...found.filter((node) => !node.quiet), ...found.filter((node) => node.quiet)];
}

function goToMatch(index) {
  current = (index + matches.length) % matches.length;
  byId("matches").textContent = matches.length ? `${current + 1} of ${matches.length}` : search.value && "No match";
  if (matches.length) go(shortestPath(matches[current]));
}

function findMatches() {
  matches = rowsWith(search.value);
  current = -1;
  byId("matches").textContent = search.value.trim() && (matches.length ? `${matches.length} found` : "No match");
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

// A name in the summary leads to the nearest row that has it, and one that no row has stays plain text.
function summaryLine(node) {
  const linked = (item) => {
    const name = item.replaceAll("~", "").replace(/^\d+ by |…$|, \d+ more$/g, "");
    const [row] = /^\d+ more$/.test(item) ? [] : [`${node.text} ${name}`, name].flatMap(rowsWith);
    return row ? link(shortestPath(row), item) : item;
  };
  const line = element("div", "", words(node, linked));
  if (node.place) {
    const [row] = rowsWith(placeText(node.place)).filter((it) => it.place?.[1] === node.place[1]);
    line.append(" ", element("span", "faint", row ? link(shortestPath(row), shortPlace(node.place)) : shortPlace(node.place)));
  }
  line.append(...node.children.map(summaryLine));
  return line;
}

for (const { text, children } of data.summary.map(unpackSection)) {
  byId("summary").append(element("dt", "", text), element("dd", "", ...children.map(summaryLine)));
}
byId("dead").hidden = !data.dead;
everything.addEventListener("change", () => {
  const path = chosen?.path ?? [];
  chosen = undefined;
  go(path, "replaceState", everything.checked);
});
addEventListener("hashchange", followAddress);
followAddress();
