// Searches, filters, groups and sorts the rows of the index. The address keeps the choices, so that Back does too.
"use strict";

const [form, body] = ["form", "tbody"].map((tag) => document.querySelector(tag));
const headings = [...document.querySelectorAll("thead th")];
const facts = JSON.parse(document.getElementById("data").textContent);
const flows = [...body.rows].map((row, position) => ({ row, ...facts[position] }));
const FILTERS = ["tables", "jobs", "statuses"];
const choices = new URLSearchParams(location.hash.slice(1));

function groupRow(name) {
  const row = document.createElement("tr");
  row.append(Object.assign(document.createElement("th"), { colSpan: headings.length, textContent: name }));
  return row;
}

function fits(flow) {
  const text = `${[...flow.row.cells].map((cell) => cell.textContent).join(" ")} ${flow.tables.join(" ")} ${flow.jobs.join(" ")}`.toLowerCase();
  const hasWords = form.words.value.toLowerCase().split(/\s+/).every((word) => text.includes(word));
  return hasWords && FILTERS.every((name) => !form[name].value || flow[name].includes(form[name].value));
}

function draw() {
  const [column, isDescending] = [Number(choices.get("sort")) || 0, choices.has("descending")];
  const key = (flow) => (column ? (flow.row.cells[column]?.textContent ?? "") : `${flow.group} ${flow.row.cells[0].textContent}`);
  const shown = flows.filter(fits).sort((a, b) => key(a).localeCompare(key(b)) * (isDescending ? -1 : 1));
  const startsGroup = (flow, position) => !column && flow.group !== shown[position - 1]?.group;
  body.replaceChildren(...shown.flatMap((flow, position) => (startsGroup(flow, position) ? [groupRow(flow.group), flow.row] : [flow.row])));
  headings.forEach((heading, position) => (heading.ariaSort = position === column ? (isDescending ? "descending" : "ascending") : null));
  form.count.value = `${shown.length} of ${flows.length}`;
}

function choose(name, value) {
  if (value) choices.set(name, value);
  else choices.delete(name);
  history.replaceState(null, "", `${location.href.split("#")[0]}#${choices}`);
  draw();
}

for (const { row } of flows) [...row.cells].forEach((cell, position) => (cell.dataset.heading = headings[position].textContent));
for (const name of FILTERS) form[name].append(...[...new Set(flows.flatMap((flow) => flow[name]))].sort().map((value) => new Option(value)));
for (const name of ["words", ...FILTERS]) form[name].value = choices.get(name) ?? "";
form.addEventListener("input", ({ target }) => choose(target.name, target.value));
form.addEventListener("submit", (event) => event.preventDefault());
headings.forEach((heading, position) =>
  heading.addEventListener("click", () => {
    choose("descending", heading.ariaSort === "ascending" && "1");
    choose("sort", position);
  }),
);
draw();
