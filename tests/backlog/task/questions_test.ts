import assert from "node:assert/strict";
import { Repository } from "../../support/repository.ts";
import { until } from "../../support/sandbox.ts";
import { byShell, StandIn } from "../../support/stand_in.ts";

/** The stand-in is sent its task again with the answer, so this asks only the first time. */
const ASK_ONCE = `%shell ${
  JSON.stringify(["sh", "-c", '[ -e a.txt ] || lmctl ask "Which database?"; echo x >> a.txt'])
}`;

Deno.test("a task with a question open waits without a slot, and the answer sets it going", async () => {
  await using box = await Repository.with(
    "_MEMBER_ alias=Asker provider=claude\n_MEMBER_ alias=Coder provider=mock\n",
  );
  const cli = new StandIn(box);
  await box.add("a", ASK_ONCE, "--for", "Asker");
  await box.add("b", "!write b.txt x");
  await box.add("c", "!write c.txt x", "--after", "a");
  const run = ["task", "run", "--parallel=1"];
  assert.match(await box.fails(run), /lmctl asks/);
  assert.deepEqual(await box.states(), { a: "waiting", b: "landed", c: "queued" });
  assert.match((await box.tasks()).a.reason, /ask_1.*Which database/);
  const { tasks, queued } = await box.json(["report"]);
  assert.deepEqual(tasks.map(({ id, state }) => `${id} ${state}`), ["b landed", "a waiting"]);
  assert.equal(queued[0].tasks, 1);
  assert.match(await box.fails(["task", "retry", "a"]), /lmctl answer ask_1/);

  const expecting = box.start([...run, "--ask"]);
  await until("the run has started", () => expecting.stderr.includes("Running"));
  assert.match(await box.ok(["status"]), /1 queued.*\n +a +waiting +it asked ask_1/);
  await box.ok(["answer", "ask_1", "SQLite"]);
  assert.equal((await expecting.done).code, 0);
  const [first, second, ...more] = cli.calls();
  assert.match(second.prompt, /Which database[^]*SQLite/);
  assert.deepEqual([second.session, more], [first.session, []]);
  const { a, c } = await box.tasks();
  assert.deepEqual([a.state, a.rounds, c.state], ["landed", 1, "landed"]);
});

Deno.test("dropping a task withdraws its question, and an answer says if no run is going", async () => {
  await using box = await Repository.with("_MEMBER_ alias=Asker provider=claude\n");
  new StandIn(box);
  for (const id of ["a", "b"]) await box.add(id, ASK_ONCE);
  await box.fails(["task", "run", "--parallel=1"]);
  await box.ok(["task", "drop", "a"]);
  assert.deepEqual((await box.json(["asks"])).asks.map(({ member }) => member), ["Asker/b"]);
  const { stderr } = await box.run(["answer", "ask_2", "SQLite"]);
  assert.match(stderr, /no run is going; `lmctl task run` starts one/);
});

Deno.test("a question that a task's reviewer leaves open is withdrawn with its verdict", async () => {
  await using box = await Repository.with(
    "_MEMBER_ alias=Coder provider=mock reviewer=Judge\n_MEMBER_ alias=Judge provider=claude access=read\n",
  );
  new StandIn(box).script(byShell("ask", "Is this in scope?"), "%say VERDICT: approve");
  await box.add("a", "!write a.txt x");
  await box.ok(["task", "run"]);
  assert.deepEqual(box.query("SELECT state FROM asks").map(({ state }) => state), ["withdrawn"]);
  assert.deepEqual((await box.json(["report"])).needsYou, []);
  assert.match(await box.fails(["answer", "ask_1", "Yes"]), /no longer waits/);
});

Deno.test("a task whose turn waits for an answer is waiting, to status and task list alike", async () => {
  await using box = await Repository.with("_MEMBER_ alias=Asker provider=claude\n");
  new StandIn(box);
  await box.add("a", ASK_ONCE);
  const run = box.start(["task", "run", "--ask"]);
  await until("it asks", async () => (await box.states()).a === "waiting");
  assert.match(await box.ok(["status"]), /a +waiting +it asked ask_1/);
  await box.ok(["answer", "ask_1", "SQLite"]);
  assert.equal((await run.done).code, 0);
});
