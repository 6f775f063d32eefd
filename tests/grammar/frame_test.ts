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
    before: "a ",
    inside: "here",
    after: "",
  });
});

Deno.test("columns count characters, and a tab is shown as spaces", () => {
  const { line, column, before } = point("😀\r\n\r漢😀e\u0301\there");
  assert.deepEqual({ line, column, before }, { line: 3, column: 6, before: "漢😀e\u0301    " });
});

Deno.test("a very long line is cut around the span", () => {
  const { before, inside, after, column } = point(`${"x".repeat(9000)}here${"y".repeat(9000)}`);
  assert.equal(column, 9001);
  assert.match(before + inside + after, /^…x{30}herey{37}…$/);
  assert.equal(inside, "here");
});

Deno.test("control characters are not shown raw", () => {
  assert.equal(point("\x1b[2J\u202Ehere").before, "�[2J�");
});

Deno.test("the frame of a seeded line fits an 80-column terminal, wherever its span is", () => {
  const text = `_MEMBER_ alias=Lead sessionid=${"0".repeat(36)} sessiondir=${"/dir".repeat(20)}`;
  for (let start = 0; start < text.length; start++) {
    for (const end of [start + 1, text.length]) {
      const { before, inside, after } = frameOf(text, { start, end }, 0);
      assert.equal(inside[0], text[start]);
      assert.ok(`1000 | ${before}${inside}${after}`.length <= 80);
    }
  }
});
