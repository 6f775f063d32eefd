import assert from "node:assert/strict";
import * as fc from "fast-check";
import { LmctlError } from "../../../team/error.ts";
import { readTaskList } from "../../../team/backlog/list/mod.ts";

const RUNS = { seed: 7, numRuns: 1000 };
const read = async (text: string) =>
  (await readTaskList(text, "TODO.md")).filter((task) => !task.finished);
const titles = async (text: string) => (await read(text)).map((task) => task.title);
const keys = async (text: string) => (await read(text)).map((task) => task.key);

Deno.test("every way of marking an item is read", async () => {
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
    assert.deepEqual(await titles(`${mark}One\n${mark}Two`), ["One", "Two"], mark);
  }
});

Deno.test("items that are done or empty are skipped with all that is under them", async () => {
  const text = "- [x] A\n  - [ ] sub\n* [X] B\n- [-] C\n- [ ] ~~D~~\n- [ ]\n - [ ] E";
  assert.deepEqual(await titles(text), ["E"]);
  const plain = "- ~~D~~\n-\n- [x](url) is broken\n - E";
  assert.deepEqual(await titles(plain), ["[x](url) is broken", "E"]);
  for (const none of ["", "# TODO\n", "All done:\n- [x] A", "[]"]) {
    assert.deepEqual(await read(none), []);
  }
});

Deno.test("only the list's own items are tasks, however the file was saved", async () => {
  const text = [
    ...["---", "tags:", "- meta", "---", "# TODO", "Some *prose*.", "**Bold** too", "* * *"],
    ...["```", "- code", "```", "<!--", "- hidden", "-->", "> - quoted", ""],
    ...["- Fix `<!--` parsing <!-- soon -->", "    Details", "", "    - sub", "        - deep"],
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
    assert.deepEqual((await read(saved)).map((t) => [t.title, t.body]), expected);
  }
  assert.deepEqual(await titles("- Open <!-- it\n- Close --> it"), [
    "Open <!-- it",
    "Close --> it",
  ]);
  assert.deepEqual(await titles("---\n- Fix: this\n---\n- That"), ["Fix: this", "That"]);
});

Deno.test("ticking, reordering and editing a body make no new key", async () => {
  const [a, first, second] = await keys("- Fix it\n- Same\n  one\n- Same\n  two\n- Same\n  two");
  assert.notEqual(first, second);
  assert.deepEqual(await keys("1. [x] Same\n   one\n2. [ ] Same\n   2\n3. [ ] fix  IT.\n   now"), [
    second,
    a,
  ]);
});

Deno.test("the same words under two headings are two tasks, each told its heading", async () => {
  assert.deepEqual(
    (await read("# API\n- Add tests\n- Ship\n# Web\n- Add tests")).map((t) => t.body),
    [
      "Listed under: API",
      "",
      "Listed under: Web",
    ],
  );
});

Deno.test("JSON is read as a list, under tasks, or a line at a time", async () => {
  const items = [
    { number: 7, id: "I_kwDOAbCdEf123", title: " Crash ", body: "a\r\nb" },
    { number: 8, title: "Old", body: null, state: "CLOSED" },
    { id: "b", title: "Next", after: ["a", 7], for: "Coder", check: "npm test" },
    "Plain\nwith a body",
  ];
  const lines = items.map((item) => JSON.stringify(item)).join("\r\n");
  for (const text of [JSON.stringify(items, null, 2), JSON.stringify({ tasks: items }), lines]) {
    const tasks = await read(`\uFEFF${text}\n`);
    assert.deepEqual(
      tasks.map((t) => [t.key, t.id, t.title, t.body, t.after, t.needs, t.for, t.check].join("|")),
      [
        "issue:7||Crash|a\nb||||",
        "id:b|b|Next||a|issue:7|Coder|npm test",
        "title:1:plain||Plain|with a body||||",
      ],
    );
  }
});

Deno.test("a list that can't be read is refused with the place and the cause", async () => {
  const many = (count: number) => Array.from({ length: count }, (_, n) => `- T${n}`).join("\n");
  assert.equal((await read(many(10_000))).length, 10_000);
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
    await assert.rejects(read(text), { kind: "invalid", message });
  }
});

Deno.test("any text gives titled tasks with distinct keys, or a plain refusal", async () => {
  const pieces = fc.constantFrom(
    ...'\n\n\r \t\u00A0\uFEFF-*#[]{}",:ab😀',
    ...["\n- ", "\n1. ", "\n  - ", "[x] ", "[ ] ", "\n```", "<!--", "-->", "---\n", '"title":'],
  );
  await fc.assert(
    fc.asyncProperty(fc.array(pieces, { maxLength: 40, size: "max" }), async (parts) => {
      try {
        const tasks = await read(parts.join(""));
        assert.equal(new Set(tasks.map((task) => task.key)).size, tasks.length);
        for (const { title } of tasks) assert.match(title, /^\S(.*\S)?$/);
      } catch (thrown) {
        if (!(thrown instanceof LmctlError)) throw thrown;
      }
    }),
    RUNS,
  );
});

Deno.test("the open items of a written list come back, whatever stands between them", async () => {
  const item = fc.record({
    mark: fc.constantFrom("- ", "* ", "3. ", "+\t"),
    box: fc.constantFrom("[ ] ", "[x] "),
    body: fc.constantFrom("", "\n   more", "\n\n\t- sub"),
    gap: fc.constantFrom("", "\n", "\n## H", "\n\nProse.", "\n\n```\n- no\n```", "\n<!-- - no -->"),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(item), fc.boolean(), async (boxed, hasBoxes) => {
      const items = boxed.map((i) => hasBoxes ? i : { ...i, box: "" });
      const text = items.map((i, n) => `${i.mark}${i.box}T${n}${i.body}${i.gap}`).join("\n");
      assert.deepEqual(
        (await read(text)).map(({ title, body }) => [title, body]),
        items.flatMap((i, n) => i.box === "[x] " ? [] : [[`T${n}`, i.body.trim()]]),
      );
    }),
    RUNS,
  );
});

Deno.test("an item that was saved with a terminal's colours is still an item", async () => {
  const tasks = await readTaskList("\x1b[32m- [ ] A\x1b[0m\n- [ ] B", "list");
  assert.deepEqual(tasks.map(({ title }) => title), ["A", "B"]);
});
