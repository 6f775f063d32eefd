import type { Caller } from "../caller.ts";
import { sleep } from "../time.ts";

/** Others write between two spells of work. SQLite keeps no queue, so they need a real pause. */
const SPELL_MS = 40;
const PAUSE_MS = 25;

/** Takes steps in short transactions, and adds up what they yield. */
export async function inSpells(
  { runtime, signal }: Caller,
  steps: Iterator<number>,
): Promise<number> {
  let total = 0;
  const spell = (): boolean => {
    const until = Date.now() + SPELL_MS;
    for (let step = steps.next(); !step.done; step = steps.next()) {
      total += step.value;
      if (Date.now() >= until) return true;
    }
    return false;
  };
  while (runtime.store.transaction(spell)) await sleep(PAUSE_MS, signal);
  return total;
}
