import assert from "node:assert/strict";
import { Sandbox } from "../../support/sandbox.ts";
import { planOf, statesOf } from "./plans.ts";

const PLAN = JSON.stringify(planOf(["o1", "Coder", "!say {built}"]), null, 1);
const saying = (text) => text.split("\n").map((line) => `!say ${line}`).join("\n");

Deno.test("a plan in a code fence, with prose around it, is run", async () => {
  await using box = await Sandbox.seeded();
  const task = saying(`Here {is} "my" plan:\n\`\`\`json\n${PLAN}\n\`\`\`\nUse {"a": 1} well.`);
  for (const who of ["mock/mock-1", "team.lmctl"]) {
    await box.ok(["flow", who, task, "--save", "run"]);
    assert.equal(box.read("run/Coder/o1.md"), "{built}\n");
    assert.equal(JSON.parse(box.read("run/plan.json")).task, task);
  }
  assert.equal(await box.ok(["chat", "team.lmctl:Lead", "!turns"]), "3");
});

Deno.test("a plan that is invalid at first goes back with its errors", async () => {
  await using box = new Sandbox();
  // It comes after op 1, then after op 2, which exists.
  const task = `!say {"agents": [{"id": "a"}], "ops": [{"id": 2, "agent": "a", "task": "x"},
!say {"id": "b", "agent": "a", "task": "x", "after":\n!turns\n!say }]}`;
  const summary = await box.json(["flow", "mock", task, "--save", "run"]);
  assert.deepEqual([statesOf(summary), summary.planning.turns], [{ 2: "done", b: "done" }, 2]);
  assert.match(await box.ok(["tail", "run/flow.lmctl:_orchestrator", "--json"]), /unknown op/);
});

Deno.test("after three bad plans nothing runs, and a person's plan can take over", async () => {
  await using box = new Sandbox();
  const cyclic = JSON.stringify(planOf(["o1", "a", "x", "o1"]));
  const summary = await box.json(["flow", "mock", saying(cyclic), "--save", "run"]);
  assert.deepEqual([summary.status, summary.planning.turns, summary.ops], ["error", 3, []]);
  assert.match(summary.planning.note, /cycle: o1 after o1/);
  box.write("run/plan.json", PLAN);
  await box.ok(["flow", "--resume", "run"]);
});

Deno.test("--dry-run saves and draws a plan, which runs as it was edited", async () => {
  await using box = new Sandbox();
  const args = ["flow", "mock", saying(PLAN), "--save", "run", "--team-attach", "t", "--dry-run"];
  assert.match(await box.ok(args), /o1 +Coder +!say \{built\}.*Nothing ran/s);
  assert.deepEqual([box.exists("run/Coder"), await box.ok(["team", "ls"])], [false, "No teams."]);
  box.edit("run/plan.json", '"!say {built}"', '"!say edited"');
  await box.ok(["flow", "--resume", "run/plan.json"]);
  assert.equal(box.read("run/Coder/o1.md"), "edited\n");
  await box.ok(["flow", "mock", "--plan", "run/plan.json", "--save", "run"]);
});

Deno.test("a bad WHO or plan is refused before anything is written", async () => {
  await using box = new Sandbox();
  box.write("plan.json", PLAN.replace('"id": "Coder"', '"id": "Coder", "model": "cladue"'));
  box.write("two.json", JSON.stringify(planOf(["o1", "a", "x"], ["o2", "a", "x"])));
  const refusal = (...args) => box.fails(["flow", ...args, "--save", "run"]);
  assert.match(await refusal("mokc", "task"), /"mokc".*did you mean "mock"/);
  assert.match(await refusal("mock", "--plan", "plan.json"), /Coder.*"cladue"/);
  assert.match(await refusal("--plan", "two.json"), /no model is given for a/);
  assert.match(await refusal("mock", "--plan", "two.json", "--max-ops", "1"), /--max-ops is 1/);
  assert.ok(!box.exists("run"));
});

Deno.test("a harmless unknown key is named, and costs no second try", async () => {
  await using box = new Sandbox();
  const plan = { ...planOf(["o1", "a", "x"]), rationale: "why", comment: "mine" };
  plan.ops[0].priority = 1;
  box.write("plan.json", JSON.stringify(plan));
  for (const args of [[saying(JSON.stringify(plan))], ["--plan", "plan.json"]]) {
    const { code, stderr } = await box.run(["flow", "mock", ...args]);
    assert.equal(code, 0, stderr);
    assert.deepEqual(stderr.match(/^warning: .*/gm), [
      'warning: these keys of the plan have no effect: "priority", "rationale"',
    ]);
  }
});
