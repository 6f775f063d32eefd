import assert from "node:assert/strict";
import { readTaskList } from "../../../team/backlog/list/mod.ts";

/** Each open item as `id` or `id<what it needs`, with its title if it has no id. */
async function outline(list: unknown, name = "list") {
  const items = await readTaskList(typeof list === "string" ? list : JSON.stringify(list), name);
  const open = new Map(items.filter((i) => !i.finished).map((i) => [i.key, i.id ?? i.title]));
  return items.filter(({ key }) => open.has(key)).map(({ key, needs = [] }) => {
    const before = needs.flatMap((other) => open.get(other) ?? []);
    return open.get(key) + (before.length > 0 ? `<${before}` : "");
  });
}
const bodies = async (text: string, name = "list") =>
  (await readTaskList(text, name)).filter((i) => !i.finished).map((i) => i.body);
const lines = (...records: object[]) => records.map((each) => JSON.stringify(each)).join("\n");

Deno.test("where a file has checkboxes, only those are tasks", async () => {
  const text = "# Key\n- **[P]**: parallel\n# Work\n- Server\n  - [ ] Cache\n- [ ] Log\n\n- A note";
  assert.deepEqual(await outline(text), ["Cache", "Log"]);
});

Deno.test("phases run in order, and so does all that isn't marked [P] where some is", async () => {
  const phases = "## Phase 1\n- [ ] A\n- [ ] B\n## Phase 2\n- [x] C\n## Phase 3\n- [ ] D\n- [ ] E";
  assert.deepEqual(await outline(phases), ["A", "B", "D<A,B", "E<A,B"]);
  const marked = "- [ ] T001 a\n- [ ] T002 [P] b\n- [ ] T003 [P] c\n- [x] T004 d\n- [ ] T005 e";
  assert.deepEqual(await outline(marked), ["T001", "T002<T001", "T003<T001", "T005<T002,T003"]);
  const named = "- [ ] 1. a\n- [ ] 2. b\n- [ ] 3. c\n  - **Depends on**: 1.2 and 2";
  assert.deepEqual(await outline(named), ["1", "2", "3<1,2"]);
});

Deno.test("an item may come after one whose id is a word for a state", async () => {
  const list = [{ id: "done", title: "A" }, { id: "b", title: "B", after: ["done"] }];
  assert.deepEqual(await outline(list), ["done", "b<done"]);
});

Deno.test("a numbered part belongs to its parent, and an optional item has no star", async () => {
  const text = "- [ ] 1. Parse\n- [ ] 1.1 Lex\n  - _Needs: R2_\n- [ ]* 1.2 Fuzz\n- [ ]* 10. Tune";
  assert.deepEqual((await readTaskList(text, "list")).map(({ title, body }) => [title, body]), [
    ["1. Parse", "- [ ] 1.1 Lex\n  - _Needs: R2_\n- [ ]* 1.2 Fuzz"],
    ["10. Tune", ""],
  ]);
});

Deno.test("plain bullets that are said to be done are no tasks", async () => {
  const text = "# Next\n- A\n- B (done)\n- C ✅\n- ✅ D\n- E\n  Status: done\n# Done\n- F";
  assert.deepEqual(await outline(text), ["A"]);
  const nested =
    "## Completed tasks (2)\n- A\n### Server\n- B\n\nWeb:\n- C\n## Next\n### Server\n- D";
  assert.deepEqual(await outline(nested), ["D"]);
});

Deno.test("Task Master's status, order and details are kept, plain or tagged", async () => {
  const tasks = [
    { id: 1, title: "Lex", status: "done" },
    {
      id: 2,
      title: "Parse",
      description: "An AST",
      details: "Pratt",
      testStrategy: "Golden files",
    },
    {
      id: 3,
      title: "Emit",
      dependencies: [1, "2.1"],
      subtasks: [{ title: "Wasm", status: "done" }],
    },
    { id: 4, title: "Tune", status: "deferred" },
  ];
  for (const list of [{ tasks }, { master: { tasks, metadata: {} } }]) {
    assert.deepEqual(await outline(list), ["2", "3<2"]);
    assert.deepEqual(await bodies(JSON.stringify(list)), [
      "An AST\n\ndetails:\nPratt\n\ntestStrategy:\nGolden files",
      "subtasks:\n- title: Wasm\n  status: done",
    ]);
  }
  const tags = { master: { tasks }, v2: { tasks } };
  assert.deepEqual(await outline(tags), ["2", "3<2", "v2-2", "v2-3<v2-2"]);
});

Deno.test("of beads' issues the open ones are tasks, with what blocks them", async () => {
  const on = (id: string, type: string) => ({ depends_on_id: id, type });
  const text = lines(
    { id: "a", title: "A", status: "closed", dependencies: [on("lost", "blocks")] },
    { id: "b", title: "B", status: "in_progress", dependencies: [on("c", "related")] },
    {
      id: "c",
      title: "Epic",
      status: "open",
      dependencies: [on("a", "blocks"), on("b", "blocks")],
    },
    { id: "d", title: "Part", status: "open", dependencies: [on("c", "parent-child")] },
  );
  assert.deepEqual(await outline(text), ["b", "c<b,d", "d<b"]);
  const nested = lines(
    { id: "a", title: "A" },
    { id: "epic", title: "Epic", dependencies: ["a", "one", "two"] },
    { id: "one", title: "One", parent: "epic" },
    { id: "two", title: "Two", parent: "epic" },
    { id: "leaf", title: "Leaf", parent: "two" },
  );
  assert.deepEqual(await outline(nested), ["a", "epic<a,one,two", "one<a", "two<a,leaf", "leaf<a"]);
});

Deno.test("a CSV export gives a task for each open row, with any usual separator", async () => {
  const link = "Inward issue link (Blocks)";
  const rows = [
    ["Summary", "Issue key", "Status", "Description", link, link],
    ["Lex", "C-1", "Done", "", "", ""],
    ["Parse", "C-2", "To Do", '"Read:\n- ""if"", then; else"', "", ""],
    ["", "", "", "", "", ""],
    ["Emit", "C-3", "In Progress", "", "C-1", "C-2"],
  ];
  for (const separator of [",", ";", "\t", "|"]) {
    const table = rows.map((cells) => cells.join(separator)).join("\r\n");
    for (const [text, name] of [[table, "the input"], [`\uFEFFSprint 4\n\n${table}\n`, "a.csv"]]) {
      assert.deepEqual(await outline(text, name), ["C-2", "C-3<C-2"]);
      assert.deepEqual(await bodies(text, name), ['Read:\n- "if", then; else', ""]);
    }
  }
  assert.deepEqual(await outline("Task,Done\nA,TRUE\nB,FALSE\nC,", "a.csv"), ["B", "C"]);
});

Deno.test("a state or an order that is marked in an unknown way is refused by name", async () => {
  const cases: [unknown, RegExp, string?][] = [
    [[{ title: "A", status: "QA" }], /task 1: its "status" is "QA"/],
    [[{ title: "A", done: "partly" }], /its "done" is "partly"/],
    [[{ title: "A", percentComplete: 100 }], /unknown field "percentComplete"/],
    [[{ title: "A", column: "Done" }], /unknown field "column"/],
    [[{ title: "A", prerequisites: ["B"] }], /unknown field "prerequisites"/],
    [[{ title: "A", dependencies: [9] }], /depends on "9", which isn't in the list/],
    ["- [ ] A\n  Depends on: the parser", /line 1: it depends on "the parser"/],
    ["- [ ] A\n- [>] B", /line 2: "- \[>\] B" marks tasks in a way/],
    ['- [ ] 1. A\n\n```json\n{ "waves": [] }\n```', /line 4: unknown order, in "waves"/],
    ["## Task 1: A\n- a detail", /line 1: .* marks tasks in a way/],
    ["| Task | Status |\n|-|-|\n| A | Done |\n\n- a note", /line 1: .* marks tasks in a way/],
    ["Title,Predecessors\nA,3", /row 2: unknown field "Predecessors"/, "a.csv"],
    ["Title,Status\nA, and B,Done", /row 2: it has 3 cells/, "a.csv"],
    ['Title,Status\n"A,Done', /isn't valid CSV/, "a.csv"],
    ["What,Who\nA,B", /no column holds the tasks' titles/, "a.csv"],
  ];
  for (const [list, message, name] of cases) {
    await assert.rejects(outline(list, name), { kind: "invalid", message });
  }
});
