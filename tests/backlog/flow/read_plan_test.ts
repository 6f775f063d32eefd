import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { stagesOf } from "../../../team/backlog/flow/plan.ts";
import { planInReply } from "../../../team/backlog/flow/plan_in_reply.ts";
import { readPlan } from "../../../team/backlog/flow/read_plan.ts";
import { planOf } from "./plans.ts";

const SEEDED = { seed: 5, numRuns: 2000 };

Deno.test("each fault of a plan is named", () => {
  const op = { id: "o1", agent: "a", task: "x" };
  const of = (...ops) => ({ agents: [{ id: "a" }], ops });
  for (
    const [plan, fault] of [
      [
        planOf(["x", "a", "t", "y"], ["y", "a", "t", "z"], ["z", "a", "t", "y"]),
        /y after z after y/,
      ],
      [of({ ...op, agent: "b" }), /unknown agent "b"/],
      [of({ ...op, after: ["o9"] }), /unknown op "o9"/],
      [of({ ...op, depends_on: [] }), /unknown key "depends_on"; did you mean "after"/],
      ...["afer", "After", "dependencies", "waitFor", "blocked_by", "run_after"].map((key) => [
        of({ ...op, [key]: ["o0"] }),
        /did you mean "after"/,
      ]),
      [{ ...of(op), agents: [{ id: "a", readOnly: true }] }, /did you mean "access"/],
      [of({ ...op, access: "read" }), /"access" belongs in an agent/],
      [of(op, { ...op, id: "O1" }), /two ops/],
      [of({ ...op, task: " " }), /"task" is missing/],
      [of(), /no ops/],
      [of(...Array(1001).fill(op)), /limit of 1000/],
      ...["..", "../x", "a/b", ".git", "-rf", "a\nb", "x".repeat(61)].flatMap((id) => [
        [planOf(["o1", id, "t"]), /safe folder name/],
        [planOf([id, "a", "t"]), /safe folder name/],
      ]),
      [planOf(["o1", "plan.json", "t"]), /reserved/],
    ]
  ) assert.match(readPlan(plan).problems.join("\n"), fault);
});

Deno.test("any JSON gives problems, or a plan that can run inside its folder", () => {
  const often = (usual) => fc.oneof({ arbitrary: usual, weight: 12 }, fc.jsonValue(), fc.string());
  const id = often(fc.constantFrom("a", "b", "c"));
  const op = fc.record({ id, agent: id, task: id, after: often(fc.array(id, { maxLength: 1 })) });
  const agents = often(fc.uniqueArray(fc.record({ id }), { selector: (a) => a.id, maxLength: 3 }));
  let accepted = 0;
  fc.assert(
    fc.property(fc.record({ agents, ops: often(fc.array(op, { maxLength: 3 })) }), (json) => {
      const { plan, problems } = readPlan(json);
      if (problems.length > 0) return;
      accepted++;
      assert.equal(stagesOf(plan.ops).flat().length, plan.ops.length);
      for (const { id } of [...plan.agents, ...plan.ops]) {
        assert.equal(dirname(join("/r", id)), "/r");
      }
      assert.deepEqual(readPlan(JSON.parse(JSON.stringify(plan))), {
        plan,
        problems: [],
        ignored: [],
      });
    }),
    SEEDED,
  );
  assert.ok(accepted > 20, `only ${accepted} plans were valid`);
});

Deno.test("a plan is found among any prose", () => {
  const prose = fc.string({ unit: fc.constantFrom("{", "}", '"', "\\", "```", "\n", "a", " ") });
  fc.assert(
    fc.property(prose, fc.string(), prose, (before, task, after) => {
      const plan = planOf(["o1", "a", task]);
      assert.deepEqual(planInReply(before + JSON.stringify(plan) + after), plan);
    }),
    SEEDED,
  );
  assert.match(planInReply('{"'.repeat(1_000_000)), /no JSON object/);
  assert.match(planInReply('{"ops": [1,]}'), /isn't valid JSON/);
});
