import { sleep } from "../../time.ts";
import { Store } from "./store.ts";

/** SQLite keeps no queue of writers, so other processes can only write if we pause between batches. */
const BATCH_MS = 40;
const PAUSE_MS = 25;

/** Takes steps in short transactions, and adds up what they yield. */
export async function inBatches(
  { store, signal }: { store: Store; signal: AbortSignal },
  steps: Iterator<number>,
): Promise<number> {
  let total = 0;
  const batch = (): boolean => {
    const until = Date.now() + BATCH_MS;
    for (let step = steps.next(); !step.done; step = steps.next()) {
      total += step.value;
      if (Date.now() >= until) return true;
    }
    return false;
  };
  while (store.transaction(batch)) await sleep(PAUSE_MS, signal);
  return total;
}
