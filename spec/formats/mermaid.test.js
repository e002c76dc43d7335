// Diagrams, as Mermaid itself reads and draws them with its default settings.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { after, test } from "node:test";
import { MARKUP, everyFlow, fixture, launch } from "./support.js";

const browser = await launch();
after(() => browser.close());
const page = await browser.newPage();
await page.addScriptTag({ path: createRequire(import.meta.url).resolve("mermaid/dist/mermaid.min.js") });

const parse = (diagram) => page.evaluate(async (text) => (await mermaid.parse(text)).diagramType, diagram);

// The text of the drawing, without white space, which Mermaid changes where it wraps a label.
const drawn = (diagram) =>
  page.evaluate(async (text) => {
    document.body.innerHTML = (await mermaid.render("drawing", text)).svg;
    return [...document.querySelectorAll("svg text, svg foreignObject")].map((label) => label.textContent).join("").replace(/\s/g, "");
  }, diagram);

test("Mermaid refuses a broken diagram, and one over its size limit", async () => {
  await assert.rejects(parse("sequenceDiagram\n  opt a\n"));
  assert.match(await drawn(`sequenceDiagram\n${"A->>B: c\n".repeat(5600)}`).catch(String), /over the limit of 50000/);
});

test("every diagram of an app parses and the longest is drawn", async (context) => {
  for (const format of ["mermaid", "mermaid(detail: :all)"]) {
    const diagrams = everyFlow(format);
    for (const [entryPoint, diagram] of diagrams) {
      assert.equal(await parse(diagram).catch(String), "sequence", entryPoint);
    }
    const longest = diagrams.map(([, diagram]) => diagram).reduce((a, b) => (b.length > a.length ? b : a));
    assert.match(await drawn(longest), /\((client|caller)\)/);
    context.diagnostic(`${diagrams.length} of to_${format}`);
  }
});

for (const text of [MARKUP, "end", "wrap: a", ":a", "a\nend\n%% b", "classDef a:#b;"]) {
  test(`${JSON.stringify(text)} is drawn as text`, async () => {
    const [drawing, squeezed] = [await drawn(fixture("markup", "mermaid", text)), text.replace(/\s/g, "")];
    for (const before of ["if", "transaction"]) assert.ok(drawing.includes(before + squeezed), drawing);
  });
}
