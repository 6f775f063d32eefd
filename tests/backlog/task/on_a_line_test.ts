/** What a member's line shows and needs, when only tasks run on it. */
import assert from "node:assert/strict";
import { Repository } from "../../support/repository.ts";
import { until } from "../../support/sandbox.ts";
import { StandIn } from "../../support/stand_in.ts";

const TEAM = `_MEMBER_ alias=Lead provider=mock
_MEMBER_ alias=Coder provider=mock
_MEMBER_ alias=Reviewer provider=mock access=read
`;

Deno.test("the command that is offered to confirm a grant starts no session", async () => {
  await using box = await Repository.with(TEAM);
  await box.add("a", "!write a.txt x");
  box.edit("team.lmctl", "alias=Coder", "alias=Coder reviewer=Reviewer");
  const edited = box.read("team.lmctl");
  const [, advice] = (await box.fails(["task", "run"])).match(/confirms it with `lmctl (.*?)`/);
  await box.ok(advice.split(" "));
  assert.deepEqual((await box.json(["cost"])).rows, []);
  assert.equal(box.read("team.lmctl"), edited);
  await box.run(["task", "run", "--rounds", "1"]);
  assert.match(await box.ok(["cost"]), /Reviewer/);
});

Deno.test("status shows a member at work while its tasks run", async () => {
  await using box = await Repository.with(TEAM);
  await box.ok(["seed"]);
  await box.add("a", "!sleep 600");
  box.start(["task", "run"]);
  await until("its turn runs", async () => (await box.json(["status"])).turns.length > 0);
  const [, coder] = (await box.json(["status"])).teams[0].members;
  assert.deepEqual([coder.state, coder.tasks], ["working", [{ id: "a", state: "running" }]]);
  assert.match(await box.ok(["status"]), /2 idle, 1 working.*\n +Coder works on a\n/);
});

Deno.test("a killed task's cost is unknown if its provider has no log of it", async () => {
  await using box = await Repository.with("_MEMBER_ alias=Coder provider=claude\n");
  new StandIn(box);
  const message = { id: "a", model: "claude-haiku-4-5", usage: { input_tokens: 1e6 } };
  await box.add("a", `%print ${JSON.stringify({ type: "assistant", message })}\n%hold work`);
  const run = box.start(["task", "run"]);
  await until("it has a cost", async () => (await box.json(["cost"])).totalUsd === 1);
  await run.end("SIGKILL");
  const [{ costUsd, unknownTurns }] = (await box.json(["cost"])).rows;
  assert.deepEqual([costUsd, unknownTurns, (await box.tasks()).a.costUsd], [1, 1, null]);
  const { stdout } = await box.run(["report"]);
  assert.match(stdout, /cost isn't\s+known/);
  assert.doesNotMatch(stdout, /nothing is lost/);
});

Deno.test("under a cap a review goes before new tasks", async () => {
  await using box = await Repository.with(TEAM.replace("Coder", "Coder reviewer=Reviewer"));
  for (const id of "abcd") await box.add(id, `!sleep 600\n!write ${id}.txt x\n!spend 1`);
  box.start(["task", "run", "--budget", "2.9"]);
  const turns = (where: string) =>
    box.query(`SELECT alias, kind FROM turns JOIN members ON members.id = member_id
      WHERE kind IN ('task', 'verdict') AND ${where}`);
  const finishOne = async () => {
    const { alias } = await until(
      "a task's turn runs",
      () => turns("state = 'running' AND prompt IS NOT NULL")[0],
    );
    await box.ok(["steer", alias, "go on"]);
  };
  await finishOne();
  // Either the review or a second task is the next to start.
  await until("the review is due", () => turns("kind = 'verdict' AND cost_group IS NOT NULL")[0]);
  const reviewHasBegun = () => turns("kind = 'verdict' AND prompt IS NOT NULL").length > 0;
  if (!reviewHasBegun() && turns("kind = 'task' AND cost_group IS NOT NULL").length > 1) {
    await finishOne();
  }
  await until("a review begins", reviewHasBegun);
});
