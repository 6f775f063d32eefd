import { holderAmong, liveTurns } from "../claim/mod.ts";
import { asError, type LmctlError } from "../error.ts";
import { type Lane, lanes } from "../messages/mod.ts";
import type { Caller } from "../runtime/mod.ts";
import { queuedInLane, settleMessage, watchStore } from "../store/mod.ts";
import { deliverLane } from "./deliver.ts";

/** What the relay did with a lane. A `held` lane stays queued, since no turn could start. */
export type RelayEvent =
  | { type: "delivering" | "delivered"; lane: Lane }
  | { type: "failed" | "held"; lane: Lane; error: LmctlError };

/** How long a lane rests after its receiver couldn't run at all. */
const HOLD_MS = 2000;

/** Delivers each lane as soon as its receiver is free. It throws when the caller's signal aborts. */
export async function runRelay(caller: Caller, report: (event: RelayEvent) => void): Promise<void> {
  const { runtime, signal } = caller;
  const { store } = runtime;
  const delivering = new Set<number>();
  for await (const _ of watchStore(store, signal)) {
    for (const lane of lanes(store).filter(isDue)) {
      const { receiver } = lane;
      if (delivering.has(receiver.id) || holderAmong(liveTurns(store), receiver)) continue;
      delivering.add(receiver.id);
      runtime.track(deliver(caller, lane, report).finally(() => delivering.delete(receiver.id)));
    }
  }
}

function isDue({ messages }: Lane): boolean {
  const queued = messages.filter(({ state }) => state === "queued");
  return queued.length > 0 && queued.every(({ notBefore }) => (notBefore ?? 0) <= Date.now());
}

async function deliver(
  caller: Caller,
  lane: Lane,
  report: (event: RelayEvent) => void,
): Promise<void> {
  const { store } = caller.runtime;
  let started = false;
  const accepted = (): void => {
    started = true;
    report({ type: "delivering", lane });
  };
  try {
    await deliverLane(caller, lane, { replyBack: true, isQueued: true, accepted });
    report({ type: "delivered", lane });
  } catch (thrown) {
    const error = asError(thrown);
    if (started) return report({ type: "failed", lane, error });
    if (error.kind === "busy" || caller.signal.aborted) return;
    store.attempt(() => {
      for (const { id } of queuedInLane(store, lane.sender.id, lane.receiver.id)) {
        settleMessage(store, id, { state: "queued", error, notBefore: Date.now() + HOLD_MS });
      }
    });
    const known = lane.messages.some(({ errorMessage }) => errorMessage === error.explanation);
    if (!known) report({ type: "held", lane, error });
  }
}
