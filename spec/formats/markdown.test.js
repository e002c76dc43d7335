// Markdown, as a CommonMark parser with tables reads it.
import assert from "node:assert/strict";
import { test } from "node:test";
import MarkdownIt from "markdown-it";
import { MARKUP, fixture } from "./support.js";

const parse = (text) => new MarkdownIt({ html: true }).parse(fixture("markup", "markdown", text), {});
const shape = (tokens) => tokens.flatMap((token) => [token.type, ...shape(token.children ?? [])]);

for (const text of [MARKUP, "[a](b) ![c](d) _e_ ~~f~~ \\", "# a #", "- a", "1. a", "a\n\n---"]) {
  test(`${JSON.stringify(text)} adds no markup and loses no text`, () => {
    const tokens = parse(text);
    assert.deepEqual(shape(tokens), shape(parse("plain")));
    const cells = tokens.map((token) => token.children?.map((child) => child.content).join(""));
    assert.ok(cells.includes(`if ${text.replace(/\s+/g, " ")}`));
  });
}
