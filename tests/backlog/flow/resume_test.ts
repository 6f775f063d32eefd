import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { Repository } from "../../support/repository.ts";
import { Sandbox, until } from "../../support/sandbox.ts";
import { usageIsRecorded } from "../../support/store.ts";
import { flowArgs, planOf, statesOf } from "./plans.ts";

const RESUME = ["flow", "--resume", "run"];
const STUCK = planOf(["o1", "a", "!turns"], ["o2", "a", "!sleep 600\n!turns", "o1"], [
  "o3",
  "b",
  "!say end",
  "o2",
]);

for (const signal of ["SIGKILL", "SIGINT"]) {
  Deno.test(`a resume after ${signal} goes on in the same session, and repeats no op`, async () => {
    await using box = new Sandbox();
    const args = [...flowArgs(box, STUCK), "--team-attach", "t"];
    const flow = box.start(args);
    await until("o2 runs", () => flow.stderr.includes("o2 (a) running"));
    // That is printed before the provider has counted the turn.
    await usageIsRecorded(box);
    assert.match(await box.fails(RESUME), /busy: pid \d+ is running it/);
    const live = await box.json([...RESUME, "--dry-run"]);
    assert.deepEqual(statesOf(live), { o1: "done", o2: "running", o3: "pending" });
    await flow.end(signal);
    assert.match(await box.fails(args), /1 of 3 ops done/);

    box.edit("run/plan.json", "!sleep 600", "");
    await box.ok(RESUME);
    const summary = await box.json(RESUME);
    assert.deepEqual(summary.ops.map(({ turns }) => turns), [1, 2, 1]);
    assert.deepEqual([box.read("run/a/o1.md"), box.read("run/a/o2.md")], ["1\n", "3\n"]);
    const { messages } = await box.json(["team", "show", "t"]);
    assert.deepEqual(messages.map((m) => m.from_op), ["o1", "o2", "o3"]);
  });
}

Deno.test("an op whose turn ended just before a kill doesn't run again", async () => {
  await using box = new Sandbox();
  await box.ok([...flowArgs(box, planOf(["o1", "a", "!turns"])), "--team-attach", "t"]);
  // The store as it is between the end of the turn and the flow's own record of it.
  const db = new DatabaseSync(`${box.lmctlHome}/teams.db`);
  db.exec(`UPDATE flow_steps SET state = 'running', reply = NULL, turns = 0,
    turn_id = (SELECT max(id) FROM turns); DELETE FROM inbox_messages`);
  db.close();
  Deno.removeSync(box.path("run/a/o1.md"));
  assert.equal((await box.json(RESUME)).ops[0].turns, 1);
  assert.equal(box.read("run/a/o1.md"), "1\n");
  assert.deepEqual((await box.json(["team", "show", "t"])).messages.map((m) => m.content), ["1"]);
});

Deno.test("a resume doesn't take a wider grant from files that agents can write", async () => {
  await using box = new Sandbox();
  await box.fails(flowArgs(box, planOf(["o1", "a", `!write ../out.txt x\n!fail timeout`])));
  box.edit("run/flow.lmctl", "alias=a ", "alias=a access=full ");
  await box.fails(RESUME);
  box.edit("run/plan.json", '"id": "a"', '"id": "a", "access": "full"');
  assert.match(await box.fails(RESUME), /exceeds --access edit/);
  assert.ok(!box.exists("../out.txt"));
});

Deno.test("--detach prints the folder, and the flow goes on", async () => {
  await using box = new Sandbox();
  const out = await box.ok([...flowArgs(box, planOf(["o1", "a", "!say hi"])), "--detach"]);
  assert.equal(out, box.path("run"));
  await until("it is done", () => box.exists("run/a/o1.md"));
  await until("it has ended", () => [...Deno.readDirSync(`${box.lmctlHome}/live`)].length === 0);
});

Deno.test("a resume brings a removed folder back, and attaches to the run's own inbox", async () => {
  await using box = new Sandbox();
  const plan = planOf(["o1", "a", "!turns"], ["o2", "b", "x", "o1"]);
  await box.fails([...flowArgs(box, plan), "--team-mode", "--max-turns", "1"]);
  Deno.removeSync(box.path("run"), { recursive: true });
  const out = await box.ok(["flow", "--resume", "run", "--max-turns", "1"]);
  assert.match(out, /^Team 'flow' attached \(\w{12}, 1 prior msgs\)$/m);
  assert.deepEqual([box.read("run/a/o1.md"), JSON.parse(box.read("run/plan.json"))], ["1\n", plan]);
});

Deno.test("--timeout 0 still means no limit after a resume", async () => {
  await using box = new Sandbox();
  const args = flowArgs(box, planOf(["o1", "a", "!fail upstream_throttled"]));
  await box.ok([...args, "--timeout", "0", "--dry-run"]);
  const flow = box.start(["flow", "--resume", "run"]);
  await until("the op was throttled", () => /waiting: trying|failed/.test(flow.stderr));
  assert.match(flow.stderr, /waiting: trying/);
  await flow.end("SIGINT");
});

Deno.test("a moved folder is resumed there, in the same sessions and worktrees, and a copy isn't", async () => {
  await using box = await Repository.with("");
  const plan = planOf(["o1", "a", "!write one.txt 1"], ["o2", "a", "!fail provider_error", "o1"]);
  await box.fails([...flowArgs(box, plan), "--worktrees"]);
  const worktrees = await box.git(["worktree", "list"]);
  cpSync(box.path("run"), box.path("moved"), { recursive: true });
  const resume = ["flow", "--resume", "moved"];
  assert.match(await box.fails(resume), /moved: it is a copy of the flow in run/);

  Deno.removeSync(box.path("run"), { recursive: true });
  box.edit("moved/plan.json", "!fail provider_error", "!turns");
  assert.deepEqual((await box.json(resume)).ops.map(({ turns }) => turns), [1, 2]);
  assert.equal(box.read("moved/a/o2.md"), "3\n");
  assert.equal(await box.git(["worktree", "list"]), worktrees);
  assert.ok(!box.exists("run"));
});

Deno.test("a detached run that fails before its first op keeps its error until it is resumed", async () => {
  await using box = await Repository.with("");
  Deno.renameSync(box.path(".git"), box.path("away"));
  await box.ok([...flowArgs(box, planOf(["o1", "a", "x"])), "--worktrees", "--detach"]);
  const row = () => box.query("SELECT * FROM flow_runs WHERE ended_at IS NOT NULL")[0];
  const { error_kind, reason } = await until("the run has ended", row);
  assert.equal(error_kind, "invalid");
  assert.match(String(reason), /Cannot make a worktree for a/);

  Deno.renameSync(box.path("away"), box.path(".git"));
  assert.equal((await box.json(RESUME)).error, null);
});
