import type { LmctlError } from "../../error.ts";
import { stopGitsOn } from "../../base/git/mod.ts";
import { isAlive } from "../../base/locks/mod.ts";
import { beginRun, endRun, isRunToStop, type RunKey, type RunRow } from "../../base/store/mod.ts";
import { type Caller, stoppable } from "../../programs/runtime/mod.ts";

/** The right to run a flow or a team's tasks. It ends with `release`, or with the process. */
export interface RunOwnership {
  /** The caller, whose signal `lmctl stop --all` aborts too. */
  caller: Caller;
  /** Records the run's end, and what ended it outside any step or task. Nobody may be watching. */
  release(failure?: LmctlError): void;
}

/** Takes a run that is in the store. Call it last in the transaction that found the run free. */
export function ownRun(caller: Caller, key: RunKey): RunOwnership {
  const { store, liveness } = caller.runtime;
  beginRun(store, key, liveness.owner);
  const stop = stoppable(caller, () => isRunToStop(store, key));
  const gits = stopGitsOn(stop.caller.signal);
  return {
    caller: stop.caller,
    release(failure): void {
      stop[Symbol.dispose]();
      gits[Symbol.dispose]();
      store.attempt(() => endRun(store, key, failure));
    },
  };
}

/** How a run stands. One that has `ended` ran out of work, though some of that may have failed. */
export function stateOfRun(run: RunRow): "running" | "died" | "stopped" | "failed" | "ended" {
  if (run.owner !== null) return isAlive(run.owner) ? "running" : "died";
  if (run.stopped) return "stopped";
  return run.errorKind ? "failed" : "ended";
}
