import { holderAmong, liveTurns } from "../../turn/claim/mod.ts";
import { asError, LmctlError } from "../../error.ts";
import { firstOfEachLane, type Lane } from "../../turn/messages/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import {
  firstInLane,
  type LaneMessage,
  memberById,
  messageById,
  messagesInFlight,
  queuedInLane,
  settleMessage,
  watchStore,
} from "../../base/store/mod.ts";
import { deliverLane } from "./deliver.ts";

/**
 * What the relay did with some of a lane's messages, which are the only ones in `lane`. A `held`
 * lane stays queued, since no turn could start.
 */
export type RelayEvent =
  | { type: "delivering" | "delivered"; lane: Lane }
  | { type: "failed" | "held"; lane: Lane; error: LmctlError };

/** How long a lane rests after its receiver couldn't run at all. Each further time doubles it. */
const FIRST_REST_MS = 2000;
const LONGEST_REST_MS = 16_000;

/** Delivers each lane as soon as its receiver is free, until the queue is turned off or the caller's signal aborts. */
export async function runRelay(caller: Caller, report: (event: RelayEvent) => void): Promise<void> {
  const { runtime, signal } = caller;
  const { store } = runtime;
  const delivering = new Set<number>();
  /** The lanes that were held, by their first message. */
  const rests = new Map<number, { ms: number; until: number }>();
  const tryLane = async (first: LaneMessage): Promise<void> => {
    const held = await deliver(caller, first, report);
    if (!held) return void rests.delete(first.id);
    const ms = Math.min((rests.get(first.id)?.ms ?? FIRST_REST_MS / 2) * 2, LONGEST_REST_MS);
    const liftsAt = held.resetAt && held.resetAt > Date.now() ? held.resetAt : Infinity;
    rests.set(first.id, { ms, until: Math.min(Date.now() + ms, liftsAt) });
  };

  // A look reads one message of each lane, so waiting costs the same however much is queued.
  for await (const _ of watchStore(store, signal)) {
    if (!runtime.settings.mailboxQueueEnabled) return;
    for (const first of firstOfEachLane(store)) {
      const { id, receiverId, notBefore } = first;
      const dueAt = Math.max(notBefore ?? 0, rests.get(id)?.until ?? 0);
      if (dueAt > Date.now() || delivering.has(receiverId)) continue;
      if (holderAmong(liveTurns(store), memberById(store, receiverId))) continue;
      delivering.add(receiverId);
      runtime.track(tryLane(first).finally(() => delivering.delete(receiverId)));
    }
  }
}

/** Delivers the next batch of a lane. If the lane is held, it gives the reason. */
async function deliver(
  caller: Caller,
  first: LaneMessage,
  report: (event: RelayEvent) => void,
): Promise<LmctlError | undefined> {
  const { store } = caller.runtime;
  const sender = memberById(store, first.senderId);
  const receiver = memberById(store, first.receiverId);
  const lane: Lane = { sender, receiver, messages: [] };
  let started = false;
  const accepted = (lastId: number): void => {
    started = true;
    lane.messages = messagesInFlight(store, messageById(store, lastId)?.turnId ?? 0);
    report({ type: "delivering", lane });
  };
  try {
    await deliverLane(caller, lane, { replyBack: true, isQueued: true, accepted });
    report({ type: "delivered", lane });
  } catch (thrown) {
    const error = asError(thrown);
    if (started) return void report({ type: "failed", lane, error });
    if (error.kind === "busy" || caller.signal.aborted) return undefined;
    if (first.errorMessage === error.explanation) return error;
    // The first message carries the reason for its whole lane.
    store.attempt(() => {
      const next = firstInLane(store, sender.id, receiver.id);
      if (next) settleMessage(store, next.id, { state: "queued", error });
    });
    const queued = queuedInLane(store, sender.id, receiver.id);
    report({
      type: "held",
      lane: { ...lane, messages: queued.length > 0 ? queued : [first] },
      error,
    });
    return error;
  }
}
