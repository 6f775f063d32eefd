import { sleep } from "../../time.ts";
import type { Store } from "./store.ts";

/** Each look costs up to half a millisecond of CPU, most of it for waking up. */
const POLL_MS = 60;
/** A process that dies changes no row, so watchers also look again at this interval. */
const RECHECK_MS = 500;

/** Yields at once, and then whenever the store may have news. Throws if the signal aborts. */
export async function* watchStore(store: Store, signal: AbortSignal): AsyncGenerator<void> {
  while (true) {
    signal.throwIfAborted();
    const revision = store.revision();
    yield;
    const recheckAt = Date.now() + RECHECK_MS;
    do await sleep(POLL_MS, signal); while (
      store.revision() === revision && Date.now() < recheckAt
    );
  }
}
