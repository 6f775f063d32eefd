import assert from "node:assert/strict";
import { flowArgs, planOf } from "../backlog/flow/plans.ts";
import { StandIn } from "../support/stand_in.ts";
import { repository } from "./repository.ts";

const SIDES = [["o1", "a", "!write app.txt one"], ["o2", "b", "!write app.txt two"]];

Deno.test("an op after two that conflict gets both sides, and is told to resolve them", async () => {
  await using box = await repository();
  const cli = new StandIn(box);
  const plan = planOf(
    ...SIDES,
    ["o3", "c", "!write more.txt three"],
    ["o4", "told", "Judge them", "o1", "o2", "o3"],
    ["o5", "judge", "!write app.txt both", "o1", "o2", "o3"],
  );
  Object.assign(plan.agents.find(({ id }) => id === "told")!, { model: "claude" });
  const error = await box.fails([...flowArgs(box, plan), "--worktrees"]);
  assert.match(error, /o4 is done, but not saved: .*aren't resolved yet, in app\.txt/);
  const { prompt, cwd } = cli.calls().at(-1)!;
  assert.match(prompt, /Resolve each conflict[^]*- app\.txt/);
  assert.match(box.read(`${cwd}/app.txt`), /\none\n={7}\ntwo\n/);

  await box.ok(["merge", "run/flow.lmctl:judge"]);
  assert.deepEqual([box.read("app.txt"), box.read("more.txt")], ["both\n", "three\n"]);
});

Deno.test("a flow whose commits can't be signed stops before any turn", async () => {
  await using box = await repository();
  const cli = new StandIn(box);
  await box.git(["config", "commit.gpgSign", "true"]);
  const error = await box.fails([...flowArgs(box, planOf(...SIDES), "claude"), "--worktrees"]);
  assert.match(error, /Cannot sign a commit/);
  assert.deepEqual(cli.calls(), []);
});
