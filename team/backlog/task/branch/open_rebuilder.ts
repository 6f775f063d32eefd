import type { TaskRow } from "../../../base/store/mod.ts";
import { openRunners } from "../../../gate/runner/mod.ts";
import type { Caller } from "../../../programs/runtime/mod.ts";
import { askedChecks } from "../../../work/mod.ts";
import { withKeptFlags } from "../run/kept_flags.ts";
import { RunGate } from "../run/run_gate.ts";
import { DEFAULT_PARALLEL, type TaskRun, type TaskRunListener } from "../run/task_run.ts";

/** What a rebuild needs of a run. A drop with no run going makes its own. */
export type Rebuilder = Pick<TaskRun, "caller" | "store" | "team" | "gate" | "checks" | "options">;

/** The gate of a task's own team. Its files and variables must go to no runner that another team chose. */
export async function rebuilderFor(
  { team }: TaskRow,
  own: Rebuilder,
): Promise<Rebuilder & AsyncDisposable> {
  if (team !== own.team) return await openRebuilder(own.caller, team, own.options.listener);
  const { caller, store, gate, checks, options } = own;
  return { caller, store, team, gate, checks, options, [Symbol.asyncDispose]: async () => {} };
}

/** The gate with no run going. It asks of a commit what the team's last run did. */
export async function openRebuilder(
  caller: Caller,
  team: string,
  listener?: TaskRunListener,
): Promise<Rebuilder & AsyncDisposable> {
  const { store, liveness: { owner } } = caller.runtime;
  const { options } = withKeptFlags(caller, team, { listener });
  const checks = askedChecks(caller, team, options);
  const warned = (text: string): void => listener?.warned?.(text);
  const runners = await openRunners(options.runners, { owner, warned });
  const usual = runners.slots ?? options.parallel ?? DEFAULT_PARALLEL;
  const gate = new RunGate({ store, team, runners, slots: { usual, asked: options.checkSlots } });
  const dispose = (): Promise<void> => gate[Symbol.asyncDispose]();
  return { caller, store, team, gate, checks, options, [Symbol.asyncDispose]: dispose };
}
