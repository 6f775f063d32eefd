import { withStoppableGit } from "../../base/git/mod.ts";
import { turnById } from "../../base/store/mod.ts";
import { LmctlError, stopError } from "../../error.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { formatDuration } from "../../time.ts";

/** Where some work for a member stands. It holds no turn until it has taken the member. */
type WorkInHand = () => { turnId?: number; timeoutMs?: number };

/** Runs work for a member so that `lmctl stop`, a signal and `--timeout` end its gits too. */
export function stoppingItsGits<T>(
  { signal, runtime: { store } }: Caller,
  inHand: WorkInHand,
  work: () => Promise<T>,
): Promise<T> {
  return withStoppableGit((waitedMs) => {
    if (signal.aborted) return signal.reason;
    const { turnId, timeoutMs = Infinity } = inHand();
    if (waitedMs >= Math.max(timeoutMs, LEAST_TIMEOUT_MS)) {
      return new LmctlError("timeout", `git didn't finish within ${formatDuration(waitedMs)}`, {
        hint: "see whether git works in that repository, or give a longer --timeout",
      });
    }
    try {
      const isStopped = turnId !== undefined && turnById(store, turnId)?.stopRequested;
      return isStopped ? stopError("Interrupted by `lmctl stop`") : undefined;
    } catch (thrown) {
      // The work goes on while the store is out of reach, and reports that itself.
      if (!(thrown instanceof LmctlError)) throw thrown;
    }
  }, work);
}

/** A short limit is meant for the agent, and mustn't end a git that is only starting up. */
const LEAST_TIMEOUT_MS = 5000;
