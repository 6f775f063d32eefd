import assert from "node:assert/strict";
import * as fc from "fast-check";
import { LmctlError } from "../../../team/error.ts";
import { readTaskList } from "../../../team/backlog/task/read_task_list.ts";

const RUNS = { seed: 7, numRuns: 1000 };
const read = (text: string) => readTaskList(text, "TODO.md");
const titles = (text: string) => read(text).map((task) => task.title);
const keys = (text: string) => read(text).map((task) => task.key);

Deno.test("every way of marking an item is read", () => {
  const marks = [
    "- [ ] ",
    "- ",
    "* ",
    "+ ",
    "1. ",
    "12) ",
    "-[ ] ",
    "- [] ",
    "[ ] ",
    "•",
    "-",
    "☐ ",
  ];
  for (const mark of [...marks, "-\t", "-\u00A0[\u00A0]\u00A0", "    - ", "1. [ ] "]) {
    assert.deepEqual(titles(`${mark}One\n${mark}Two`), ["One", "Two"], mark);
  }
});

Deno.test("items that are done or empty are skipped with all that is under them", () => {
  const text = "- [x] A\n  - [ ] sub\n* [X] B\n- [-] C\n- ~~D~~\n- [ ]\n- [x](url) is broken\n - E";
  assert.deepEqual(titles(text), ["[x](url) is broken", "E"]);
  for (const none of ["", "# TODO\n", "All done:\n- [x] A", "[]"]) assert.deepEqual(read(none), []);
});

Deno.test("only the list's own items are tasks, however the file was saved", () => {
  const text = [
    ...["---", "tags:", "- meta", "---", "# TODO", "Some *prose*.", "**Bold** too", "* * *"],
    ...["```", "- code", "```", "<!--", "- hidden", "-->", "> - quoted", ""],
    ...["- [ ] Fix `<!--` parsing <!-- soon -->", "    Details", "", "    - sub", "        - deep"],
    ...[
      "    ~~~",
      "- flush",
      "    ~~~",
      "",
      "Closing words.",
      "- Second",
      "wrapped",
      "Later",
      "---",
    ],
    "1. Third",
  ].join("\n");
  const expected = [
    ["Fix `<!--` parsing", "Details\n\n- sub\n    - deep\n~~~\n- flush\n~~~"],
    ["Second", "wrapped"],
    ["Third", ""],
  ];
  const savings = [
    text,
    `\uFEFF${text.replaceAll("\n", "\r\n")}`,
    text.replaceAll("\n", "\r"),
    text.replaceAll("    ", "\t"),
    text.replaceAll("    ", "\u00A0".repeat(4)),
  ];
  for (const saved of savings) {
    assert.deepEqual(read(saved).map((t) => [t.title, t.body]), expected);
  }
  assert.deepEqual(titles("- Open <!-- it\n- Close --> it"), ["Open <!-- it", "Close --> it"]);
  assert.deepEqual(titles("---\n- Fix: this\n---\n- That"), ["Fix: this", "That"]);
});

Deno.test("ticking, reordering and editing a body make no new key", () => {
  const [a, first, second] = keys("- Fix it\n- Same\n  one\n- Same\n  two\n- Same\n  two");
  assert.notEqual(first, second);
  assert.deepEqual(keys("1. [x] Same\n   one\n2. Same\n   2\n3. fix  IT.\n   now"), [second, a]);
});

Deno.test("the same words under two headings are two tasks, each told its heading", () => {
  assert.deepEqual(read("# API\n- Add tests\n- Ship\n# Web\n- Add tests").map((t) => t.body), [
    "Listed under: API",
    "",
    "Listed under: Web",
  ]);
});

Deno.test("JSON is read as a list, under tasks, or a line at a time", () => {
  const items = [
    { number: 7, id: "I_kwDOAbCdEf123", title: " Crash ", body: "a\r\nb" },
    { number: 8, title: "Old", body: null, state: "CLOSED" },
    { id: "b", title: "Next", after: ["a", 7], for: "Coder", check: "npm test" },
    "Plain\nwith a body",
  ];
  const lines = items.map((item) => JSON.stringify(item)).join("\r\n");
  for (const text of [JSON.stringify(items, null, 2), JSON.stringify({ tasks: items }), lines]) {
    assert.deepEqual(read(`\uFEFF${text}\n`), [
      { key: "issue:7", title: "Crash", body: "a\nb" },
      { ...items[2] as object, key: "id:b", body: "", after: ["a", "7"] },
      { key: "title:1:plain", title: "Plain", body: "with a body" },
    ]);
  }
});

Deno.test("a list that can't be read is refused with the place and the cause", () => {
  const many = (count: number) => Array.from({ length: count }, (_, n) => `- T${n}`).join("\n");
  assert.equal(read(many(10_000)).length, 10_000);
  const cases: [string, RegExp][] = [
    [many(20_000), /line 10001: .*at most 10,000/],
    ["- A\n```\n- B", /line 2: this code fence is never closed/],
    ["- A\n<!--\n- B", /line 2: this comment is never closed/],
    ["# T\nFix it\nShip it", /line 2: it has text, but no list/],
    ["- A\n- B\0", /line 2: it has a NUL/],
    ['[\n{"title": "A",}\n]', /isn't valid JSON .*line 2/],
    ['{"title":"A"}\n\n{"title":', /line 3: it isn't valid JSON/],
    ['["A", {"number": 1}]', /task 2: it has no "title"/],
    ['["A", 5]', /task 2: a task must be/],
    ['{"tasks": "A"}', /"tasks" must be a list/],
    ['[{"title":"A","check":["x"]}]', /"check" must be text/],
    ['[{"title":"A","chek":"x"}]', /unknown field "chek"/],
    ['[{"id":1,"title":"A"},{"id":"1","title":"B"}]', /task 2: its id is also that of task 1/],
  ];
  for (const [text, message] of cases) {
    assert.throws(() => read(text), { kind: "invalid", message });
  }
});

Deno.test("any text gives titled tasks with distinct keys, or a plain refusal", () => {
  const pieces = fc.constantFrom(
    ...'\n\n\r \t\u00A0\uFEFF-*#[]{}",:ab😀',
    ...["\n- ", "\n1. ", "\n  - ", "[x] ", "[ ] ", "\n```", "<!--", "-->", "---\n", '"title":'],
  );
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 40, size: "max" }), (parts) => {
      try {
        const tasks = read(parts.join(""));
        assert.equal(new Set(tasks.map((task) => task.key)).size, tasks.length);
        for (const { title } of tasks) assert.match(title, /^\S(.*\S)?$/);
      } catch (thrown) {
        if (!(thrown instanceof LmctlError)) throw thrown;
      }
    }),
    RUNS,
  );
});

Deno.test("the open items of a written list come back, whatever stands between them", () => {
  const item = fc.record({
    mark: fc.constantFrom("- ", "* ", "3. ", "+\t"),
    box: fc.constantFrom("", "[ ] ", "[x] "),
    body: fc.constantFrom("", "\n   more", "\n\n\t- [ ] sub"),
    gap: fc.constantFrom("", "\n", "\n## H", "\n\nProse.", "\n\n```\n- no\n```", "\n<!-- - no -->"),
  });
  fc.assert(
    fc.property(fc.array(item), (items) => {
      const text = items.map((i, n) => `${i.mark}${i.box}T${n}${i.body}${i.gap}`).join("\n");
      assert.deepEqual(
        read(text).map(({ title, body }) => [title, body]),
        items.flatMap((i, n) => i.box === "[x] " ? [] : [[`T${n}`, i.body.trim()]]),
      );
    }),
    RUNS,
  );
});

Deno.test("an item that was saved with a terminal's colours is still an item", () => {
  const tasks = readTaskList("\x1b[32m- [ ] A\x1b[0m\n- [ ] B", "list");
  assert.deepEqual(tasks.map(({ title }) => title), ["A", "B"]);
});
