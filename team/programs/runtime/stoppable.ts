import { LmctlError, stopError } from "../../error.ts";
import { every } from "../../time.ts";
import type { Caller } from "./runtime.ts";

const POLL_MS = 200;

/** A caller whose calls end when another process asks for that through the store. */
export function stoppable(
  caller: Caller,
  isRequested: () => boolean,
): { caller: Caller } & Disposable {
  const stop = new AbortController();
  const timer = every(POLL_MS, () => {
    try {
      if (isRequested()) stop.abort(stopError("Interrupted by `lmctl stop`"));
    } catch (thrown) {
      // The work goes on while the store is out of reach, and reports that itself.
      if (!(thrown instanceof LmctlError)) throw thrown;
    }
  });
  return {
    caller: { ...caller, signal: AbortSignal.any([caller.signal, stop.signal]) },
    [Symbol.dispose]: () => timer[Symbol.dispose](),
  };
}
