import assert from "node:assert/strict";
import { Repository } from "../../../support/repository.ts";
import { byShell, StandIn } from "../../../support/stand_in.ts";

const TEAM = "_MEMBER_ alias=Coder provider=mock\n";

/** Adds a list from a file, or with the name `-` through a pipe. */
async function add(box: Repository, name: string, list: unknown, ...flags: string[]) {
  const text = typeof list === "string" ? list : JSON.stringify(list);
  if (name !== "-") box.write(name, text);
  const args = ["task", "add", "--from", name, "--json", ...flags];
  return JSON.parse(await box.ok(args, name === "-" ? { stdin: text } : {}));
}
const backlog = (box: Repository) =>
  box.query("SELECT name, title, after_json, state FROM tasks ORDER BY id")
    .map((task) => Object.values(task).join(" "));
const pair = (first: string, second: string) => [
  { id: 1, title: first },
  { id: 2, title: second, after: [1] },
];

Deno.test("ids belong to their list, whether it is a file or piped, and after a rename", async () => {
  await using box = await Repository.with(TEAM);
  await add(box, "a.json", pair("A", "B"));
  await add(box, "b.json", pair("A", "C"));
  await add(box, "-", pair("D", "E"));
  await add(box, "-", pair("F", "G"));
  Deno.removeSync(box.path("b.json"));
  assert.equal((await add(box, "c.json", pair("A", "C"))).known, 2);
  assert.deepEqual((await add(box, "-", pair("F", "H"))).updated, ["2-4"]);
  assert.deepEqual(backlog(box), [
    ...["1 A [] queued", '2 B ["1"] queued', "1-2 A [] queued", '2-2 C ["1-2"] queued'],
    ...["1-3 D [] queued", '2-3 E ["1-3"] queued', "1-4 F [] queued", '2-4 H ["1-4"] queued'],
  ]);
});

Deno.test("an edit updates a task that hasn't started, and is told of otherwise", async () => {
  await using box = await Repository.with(TEAM);
  await add(box, "TODO.md", "- [ ] 1. Wait…\n  !write a.txt a");
  await box.ok(["task", "run"]);
  assert.match(box.prompts("Coder/1")[0], /1\. Wait…\n!write a\.txt a/);
  const phases = (...items: string[]) => items.map((i, n) => `## Phase ${n}\n- ${i}`).join("\n");
  const first = "[ ] 1. Wait…\n  !write b.txt b";
  await add(box, "TODO.md", phases(first, "[ ] 2. B", "[ ] 3. C", "[ ] 4. D"), "--check", "true");

  box.write("TODO.md", phases(first, "[x] 2. B", "[ ] 3. C, edited", "[ ] 5. E"));
  const before = backlog(box);
  const dry = await box.run(["task", "add", "--from", "TODO.md", "--dry-run"]);
  assert.match(
    dry.stdout,
    /Would add 5 .*after 3.*\nWould update 3 .*\nWould drop 2 .*\nPassed over +2\. B/,
  );
  assert.deepEqual(backlog(box), before);

  const { stdout, stderr } = await box.run(["task", "add", "--from", "TODO.md"]);
  assert.match(stdout, /1 new task in TODO.md; 1 updated; 1 had been added before; 1 passed over/);
  assert.match(stderr, /not updated, having already started: 1\n/);
  assert.match(stderr, /no longer in the list, but still queued: 4\n/);
  assert.deepEqual(backlog(box).slice(1), [
    ...['2 2. B ["1"] dropped', '3 3. C, edited ["1"] queued', '4 4. D ["3"] queued'],
    '5 5. E ["3"] queued',
  ]);
  assert.equal(box.query("SELECT check_command AS c FROM tasks WHERE name = '3'")[0].c, "true");

  const renumbered = phases("[ ] 1. New", first.replace("1.", "2."), "[ ] 3. B");
  const { tasks, updated } = await add(box, "TODO.md", renumbered);
  assert.deepEqual([tasks.map(({ title }: { title: string }) => title), updated], [["1. New"], [
    "2",
  ]]);
});

Deno.test("what store format 2 added from lists isn't added again", async () => {
  await using box = await Repository.with(TEAM);
  const old = [
    ["title:1:t001 [p] lex", "T001 [P] Lex", ""],
    ["title:1:* 2. fuzz", "* 2. Fuzz", ""],
    ["title:1:server", "Server", "- [ ] Cache"],
    ["title:1:3. emit", "3. Emit", ""],
    ["title:1:3.1 wasm", "3.1 Wasm", ""],
    ["id:1", "A", ""],
    ["issue:7", "Crash", ""],
  ];
  await add(box, "-", old.map(([, title, body]) => ({ title, body })));
  for (const [key, title] of old) {
    box.query(`UPDATE tasks SET list = '', list_key = '${key}' WHERE title = '${title}'`);
  }
  const lists = [
    "- [ ] T001 [P] Lex",
    "- [ ]* 2. Fuzz",
    "- Server\n  - [ ] Cache",
    "- [ ] 3. Emit\n- [ ] 3.1 Wasm",
    [{ id: 1, title: "A" }],
    [{ number: 7, title: "Crash", body: "Now with steps" }],
  ];
  assert.equal((await add(box, "other.json", [{ id: 1, title: "Another" }])).added, 1);
  for (const [n, list] of lists.entries()) {
    assert.equal((await add(box, `${n}.txt`, list)).added, 0);
  }
  assert.deepEqual(box.query("SELECT name FROM tasks WHERE body LIKE '%Wasm%'"), []);
});

Deno.test("a number closes an issue only if it is known to be one of this repository", async () => {
  await using box = await Repository.with(TEAM);
  await box.git(["remote", "add", "origin", "git@example.com:Shop/till.git"]);
  await box.git(["remote", "add", "upstream", "git@example.com:shop/other.git"]);
  const issue = (number: number, more = {}) => ({
    number,
    title: `Bug ${number}`,
    body: "",
    ...more,
  });
  const at = (number: number, path: string) =>
    issue(number, { url: `https://example.com/${path}/${number}` });
  await add(box, "-", [
    issue(1),
    at(2, "shop/other/issues"),
    at(3, "shop/till/pull"),
    issue(4, { points: 3 }),
  ]);
  await add(box, "saved.json", [issue(5), at(6, "shop/till/issues"), { id: 7, title: "Seven" }]);
  const issues = box.query("SELECT issue FROM tasks ORDER BY id").map(({ issue }) => issue);
  assert.deepEqual(issues, [null, null, null, null, null, 6, null]);

  const stdin = JSON.stringify([issue(8, { title: "Fixes #9", body: "!write a.txt a" })]);
  const { stderr } = await box.run(["task", "add", "--from", "-"], { stdin });
  assert.match(stderr, /warning: no commit will close #8/);
  await box.ok(["task", "run", "t8"]);
  const message = await box.git(["log", "-1", "--format=%B", "lmctl/team/landed"]);
  assert.match(message, /^Refs #9\n\nTask: /);
});

Deno.test("an item waits with one that is only put off, and not with one that is done", async () => {
  await using box = await Repository.with(TEAM);
  const list = (status: string) => [
    { id: 1, title: "A", status },
    { id: 2, title: "B", dependencies: [1] },
    { id: 3, title: "C", dependencies: [2] },
    { id: 4, title: "D" },
  ];
  const { passedOver } = await add(box, "tasks.json", list("deferred"));
  assert.deepEqual(passedOver.map(({ reason }) => reason), [
    "deferred",
    "it needs 1",
    "it needs 2",
  ]);
  await add(box, "tasks.json", list("done"));
  assert.deepEqual(backlog(box), ["4 D [] queued", "2 B [] queued", '3 C ["2"] queued']);
});

Deno.test("a member's list neither changes a person's tasks nor closes an issue", async () => {
  await using box = await Repository.with("_MEMBER_ alias=Coder provider=claude\n");
  new StandIn(box);
  await box.ok(["seed", "team.lmctl"]);
  await box.git(["remote", "add", "origin", "https://example.com/shop/till"]);
  await add(box, "-", pair("A", "B"));
  box.write(
    "edited.json",
    JSON.stringify([
      { id: 1, title: "A", status: "done" },
      { id: 2, title: "B", body: "Mine" },
      { number: 3, title: "C", url: "https://example.com/shop/till/issues/3" },
    ]),
  );
  await box.ok(["chat", "Coder", byShell("task", "add", "--from", "edited.json")]);
  const tasks = box.query("SELECT title, body, state, issue FROM tasks ORDER BY id");
  assert.deepEqual(tasks.map((task) => Object.values(task).join()), [
    "A,,queued,",
    "B,,queued,",
    "C,,queued,",
  ]);
});

Deno.test("a file that is filled with other items for the next night holds a new list", async () => {
  await using box = await Repository.with(TEAM);
  await add(box, "tasks.json", pair("!write a.txt a", "!write b.txt b"));
  await box.ok(["task", "run"]);
  assert.equal((await add(box, "tasks.json", pair("C", "D"))).added, 2);
  assert.equal((await add(box, "tasks.json", pair("C", "D"))).added, 0);
  assert.equal((await add(box, "old.json", pair("!write a.txt a", "!write b.txt b"))).added, 0);
  assert.deepEqual(backlog(box).slice(2), ["1-2 C [] queued", '2-2 D ["1-2"] queued']);
});
