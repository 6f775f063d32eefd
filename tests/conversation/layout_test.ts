import assert from "node:assert/strict";
import { layOutDraft } from "../../cli/conversation/draft.ts";
import { readAnswer } from "../../cli/conversation/request_queue.ts";
import { rowsOf } from "../../cli/output/layout.ts";
import { plain } from "../../cli/output/text.ts";

Deno.test("a line breaks after spaces, by the width that it is shown in", () => {
  assert.deepEqual(rowsOf("one two threefour", 8), ["one two ", "threefou", "r"]);
  assert.deepEqual(rowsOf("日本語です", 5), ["日本", "語で", "す"]);
  assert.deepEqual(rowsOf("\x1b[2J", 20), ["\\u001b[2J"]);
});

Deno.test("a draft that is too tall shows the rows up to its cursor", () => {
  const { rows, cursor } = layOutDraft({ text: "a\nb\n日本 c\nd", cursor: 6 }, {
    columns: 20,
    rows: 2,
  });
  assert.deepEqual([rows.map(plain), cursor], [["… b", "  日本 c"], { row: 1, column: 6 }]);
});

Deno.test("a number picks a choice unless it is one, and only a bare yes approves", () => {
  const answer = (choices, line) => readAnswer({ kind: "question", choices }, line).text;
  assert.deepEqual(["2", "3", "teal"].map((line) => answer(["red", "blue"], line)), [
    "blue",
    "3",
    "teal",
  ]);
  assert.equal(answer(["2", "4"], "2"), "2");
  const decide = (line) => readAnswer({ kind: "approval", choices: [] }, line);
  assert.deepEqual(["Y", "always", "no, too slow", "yes but", "now"].map(decide), [
    { type: "approve" },
    { type: "approve", always: true },
    { type: "deny", reason: "too slow" },
    undefined,
    undefined,
  ]);
});
