import { type PlanRun, runOp } from "./op.ts";
import { type Op, stagesOf } from "./plan.ts";

/** Starts each op as soon as its own `after` ops are done, its agent is free and there is room. */
export async function runOps(planRun: PlanRun): Promise<void> {
  const { run, plan } = planRun;
  const done = new Set(plan.ops.map(({ id }) => id).filter((id) => run.step(id).state === "done"));
  const lost = new Set<string>();
  // In stages, so that one pass carries a failure to all that depend on it.
  const waiting = new Set(stagesOf(plan.ops).flat().filter(({ id }) => !done.has(id)));
  const running = new Map<string, Promise<void>>();
  const start = async (op: Op): Promise<void> => {
    await runOp(planRun, op);
    (run.step(op.id).state === "done" ? done : lost).add(op.id);
    running.delete(op.agent);
  };

  try {
    do {
      if (running.size > 0) await Promise.race(running.values());
      if (run.caller.signal.aborted) return;
      for (const op of waiting) {
        const cause = op.after.find((id) => lost.has(id));
        const ready = op.after.every((id) => done.has(id)) && !running.has(op.agent) &&
          running.size < (run.settings.maxConcurrent || Infinity);
        if (cause === undefined && !ready) continue;
        waiting.delete(op);
        if (cause === undefined) running.set(op.agent, start(op));
        else {
          lost.add(op.id);
          run.announce(op.id, { state: "skipped", note: `it needs ${cause}` });
        }
      }
    } while (running.size > 0);
  } finally {
    // Whatever went wrong, the ops that are under way are paid for.
    await Promise.allSettled(running.values());
  }
}
