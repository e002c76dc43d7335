// What stands beside the tree: the chain to the chosen row, its other callers, and its source.

// The source pane shows at most this many lines on each side of the chosen one.
const SOURCE_LINES = 40;

function addressOf(path, all = everything.checked || path.some((node) => node.quiet)) {
  return `#row=${positionsOf(path)}${all ? "&all" : ""}`;
}

const link = (path, text) => Object.assign(element("a", "", text), { href: addressOf(path) });
const joined = (parts, separator) => parts.flatMap((part, index) => (index ? [separator, part] : [part]));

function showChain(path) {
  const crumbs = path.flatMap((node, depth) => {
    const isCall = depth === 0 || node.stepId || depth + 1 === path.length;
    return isCall ? [link(path.slice(0, depth + 1), node.text)] : [];
  });
  const call = path.findLast((node) => node.stepId);
  const others = call ? [...parents.keys()].filter((node) => node.stepId === call.stepId && node !== call) : [];
  const links = others.map((node) => link(shortestPath(node), `${node.holder.id}${node.place ? ` (${shortPlace(node.place)})` : ""}`));
  const lines = [element("p", "crumbs", ...joined(crumbs, " › "))];
  if (others.length) lines.push(element("p", "callers faint", `${call.stepId} is also called from `, ...joined(links, " · ")));
  byId("chain").replaceChildren(...lines);
}

function showSource(path) {
  const node = path.at(-1);
  // A model's own write has no line, so the call that saves stands for it.
  const own = path.findLast((above) => above.place)?.place ?? entryStep?.place;
  const places = [own, steps.get(node.stepId)?.place].filter(Boolean);
  const distinct = new Map(places.map((place) => [placeText(place), place]));
  const pane = byId("source");
  pane.replaceChildren(...[...distinct.values()].flatMap((place, index) => excerpt(place, index + 1 < distinct.size)));
  pane.scrollTo(0, (pane.querySelector("mark")?.offsetTop ?? 0) - pane.clientHeight / 3);
}

// A call is shown briefly above the method that it runs.
function excerpt(place, brief) {
  const [file, line] = place;
  const lines = Object.hasOwn(pool.sources, file) ? pool.sources[file] : [];
  const has = (number) => typeof lines[number - 1] === "string";
  const heading = element("h2", "", placeText(place));
  if (!has(line)) return [heading, element("p", "faint", "This page does not hold the source of this file.")];
  const reach = brief ? 2 : SOURCE_LINES;
  let [first, last] = [line, line];
  while (has(first - 1) && line - first < reach) first--;
  while (has(last + 1) && last - line < reach) last++;
  const code = element("pre");
  for (let number = first; number <= last; number++) {
    code.appendChild(element(number === line ? "mark" : "span", "", lines[number - 1])).dataset.line = number;
  }
  return [heading, code];
}
