import { runJobs } from "../schedule/mod.ts";
import { type PlanRun, runOp } from "./op.ts";
import { stagesOf } from "./plan.ts";

/** Starts each op as soon as its own `after` ops are done, its agent is free and there is room. */
export function runOps(planRun: PlanRun): Promise<void> {
  const { run, plan } = planRun;
  const outcomes = new Map<string, "done" | "lost">();
  for (const { id } of plan.ops) if (run.step(id).state === "done") outcomes.set(id, "done");
  const jobs = stagesOf(plan.ops).flat().map((op) => ({ ...op, needs: op.agent, op }));
  return runJobs({
    parallel: run.settings.maxConcurrent || Infinity,
    pending: () => jobs.values().filter(({ id }) => !outcomes.has(id)),
    outcomeOf: (id) => outcomes.get(id),
    async run({ op }) {
      await runOp(planRun, op);
      outcomes.set(op.id, run.step(op.id).state === "done" ? "done" : "lost");
    },
    skip({ id }, cause) {
      outcomes.set(id, "lost");
      run.announce(id, { state: "skipped", note: `it needs ${cause}` });
    },
  }, run.caller.signal);
}
