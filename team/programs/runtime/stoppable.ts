import { LmctlError, stopError } from "../../error.ts";
import type { Caller } from "./runtime.ts";

const POLL_MS = 200;

/** A caller whose calls end when another process asks for that through the store. */
export function stoppable(
  caller: Caller,
  isRequested: () => boolean,
): { caller: Caller } & Disposable {
  const stop = new AbortController();
  const timer = setInterval(() => {
    try {
      if (isRequested()) stop.abort(stopError("Interrupted by `lmctl stop`"));
    } catch (thrown) {
      // The work goes on while the store is out of reach, and reports that itself.
      if (!(thrown instanceof LmctlError)) throw thrown;
    }
  }, POLL_MS);
  return {
    caller: { ...caller, signal: AbortSignal.any([caller.signal, stop.signal]) },
    [Symbol.dispose]: () => clearInterval(timer),
  };
}
