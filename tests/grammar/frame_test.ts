import assert from "node:assert/strict";
import { frameOf } from "../../grammar/frame.ts";
import { locator } from "../../grammar/position.ts";

function point(text: string) {
  const start = text.indexOf("here");
  const { line, column, lineStart } = locator(text)(start);
  return { line, column, ...frameOf(text, { start, end: start + 4 }, lineStart) };
}

Deno.test("a BOM takes no column", () => {
  assert.deepEqual(point("\uFEFFa here\r\n"), {
    line: 1,
    column: 3,
    source: "a here",
    indent: 2,
    width: 4,
  });
});

Deno.test("columns count characters, and the underline counts terminal cells", () => {
  const { line, column, indent } = point("😀\r\n\r漢😀e\u0301\there");
  assert.deepEqual({ line, column, indent }, { line: 3, column: 6, indent: 9 });
});

Deno.test("a very long line is cut around the span", () => {
  const { source, indent, column } = point(`${"x".repeat(9000)}here${"y".repeat(9000)}`);
  assert.equal(column, 9001);
  assert.match(source, /^…x{70}herey{50}…$/);
  assert.equal(source.slice(indent, indent + 4), "here");
});

Deno.test("control characters are not shown raw", () => {
  assert.equal(point("\x1b[2J\u202Ehere").source, "�[2J�here");
});
