import assert from "node:assert/strict";
import { until } from "../../support/sandbox.ts";
import { StandIn } from "../../support/stand_in.ts";
import { flowArgs, planOf } from "./plans.ts";

const shell = (...args) => `%shell ${JSON.stringify(["lmctl", ...args])}`;

Deno.test("inside a turn or an op, the inbox commands default to the caller", async () => {
  await using box = await StandIn.seeded();
  await box.ok(["chat", "Lead", shell("team", "send", "from the shell", "--to", "Coder")]);
  const received = await box.ok(["chat", "Coder", '%mcp [["team_receive", {}]]']);
  assert.match(received, /Lead → Coder\\n {2}from the shell/);
  const again = await box.ok(["team", "receive", "-t", "team.lmctl", "--as", "Coder"]);
  assert.equal(again, "No new messages.");

  const plan = planOf(["o1", "a", shell("team", "send", "signal", "--to", "all")]);
  await box.ok([...flowArgs(box, plan, "claude"), "--team-attach", "t"]);
  assert.match(await box.ok(["team", "show", "t"]), /a op=o1 → \*\n {4}signal/);
});

Deno.test("a member's flow can't write, grant or delete what the member couldn't", async () => {
  await using box = await StandIn.seeded();
  const call = async (...args) => JSON.parse(await box.ok(["chat", "Lead", shell(...args)]));
  const outside = `${box.home}/out.txt`;
  await box.ok(flowArgs(box, planOf(["o1", "a", `!write ${outside} x\n!write in.txt x`])));
  Deno.removeSync(box.path("in.txt"));
  Deno.symlinkSync(box.home, box.path("link"));
  const flow = ["flow", "mock", "--plan", "plan.json"];
  assert.match((await call(...flow, "--save", "link/run")).stderr, /which you may not/);
  assert.match((await call(...flow, "--access", "full")).stderr, /more than your edit/);
  assert.match((await call("flow", "--resume", "run")).stderr, /only the flows that it started/);
  assert.match((await call("team", "delete", "team.lmctl")).stderr, /needs access=full/);
  assert.equal((await call(...flow, "--cwd", box.home)).code, 0);
  assert.equal((await call(...flow, "--save", "mine")).code, 0);
  assert.deepEqual([outside, `${box.home}/in.txt`, "in.txt"].map((f) => box.exists(f)), [
    false,
    false,
    true,
  ]);
  assert.doesNotMatch(box.cli.calls().at(-1).prompt, /after you stopped waiting/);
});

Deno.test("an op outlasts a usage limit, and uses up no retry", async () => {
  await using box = await StandIn.seeded();
  box.cli.script("%limit soon");
  const flow = box.start(flowArgs(box, planOf(["o1", "a", "%say through"]), "claude"));
  await until("it waits", () => flow.stderr.includes("waiting: trying again"));
  box.cli.script();
  assert.equal((await flow.done).code, 0);
  assert.equal(box.read("run/a/o1.md"), "through\n");
});
