import { LmctlError } from "../../error.ts";
import { isAlive } from "../../base/locks/mod.ts";
import type { Runtime } from "../../programs/runtime/mod.ts";
import {
  addMessage,
  callsInFlight,
  firstInFlight,
  firstQueuedOfLanes,
  type LaneMessage,
  memberById,
  type MemberRow,
  messageById,
  messageName,
  type MessageRow,
  type NewMessage,
  pendingMessages,
  runningTurns,
  settleMessage,
  type Store,
  turnById,
  uncollectedFailures,
} from "../../base/store/mod.ts";

/** The undelivered messages from one member to another, oldest first. */
export interface Lane {
  sender: MemberRow;
  receiver: MemberRow;
  messages: MessageRow[];
}

/** Queues a message. One past the hop limit is stored too, but parked, where a person sees it. */
export function addToLane(
  { store, settings }: Runtime,
  message: NewMessage & { senderId: number },
): { id: number; parked?: LmctlError } {
  return store.transaction(() => {
    const { id } = addMessage(store, message);
    if (message.hops <= settings.maxMailHops) return { id };
    const error = new LmctlError(
      "cycle",
      `hop limit reached: ${settings.maxMailHops} queued messages led to this one (max_mail_hops)`,
      { hint: "stop here; a person can let it through with `lmctl mail deliver`" },
    );
    settleMessage(store, id, { state: "failed", error });
    return { id, parked: error };
  });
}

/** Every lane that holds something, by its oldest message. */
export function lanes(store: Store): Lane[] {
  const pending = pendingMessages(store).map((message) => currentMessage(store, message))
    .filter(({ state }) => state === "queued" || state === "in_flight" || state === "failed");
  const byLane = Map.groupBy(pending, ({ senderId, receiverId }) => `${senderId}>${receiverId}`);
  return [...byLane.values()].flatMap((messages) => {
    const [{ senderId, receiverId }] = messages;
    if (senderId === null) return [];
    return {
      sender: memberById(store, senderId),
      receiver: memberById(store, receiverId),
      messages,
    };
  });
}

/** The message that is next in each lane, oldest first. One that a dead process had in flight is. */
export function firstOfEachLane(store: Store): LaneMessage[] {
  const cutOff = runningTurns(store).filter(({ owner }) => !isAlive(owner))
    .flatMap(({ id }) => firstInFlight(store, id) ?? []).map((first) => ({
      ...first,
      notBefore: null,
    }));
  return [...cutOff, ...firstQueuedOfLanes(store)].sort((a, b) => a.id - b.id);
}

/** The direct messages that failed while they waited for a turn, and whose sender doesn't know. */
export function lostCalls(store: Store): MessageRow[] {
  const orphans = callsInFlight(store).filter((call) => isWaitingChat(store, call))
    .map((call) => currentMessage(store, call)).filter(({ state }) => state === "failed");
  return [...orphans, ...uncollectedFailures(store)].sort((a, b) => a.id - b.id);
}

/** A message's true state: one that a dead process had in flight is no longer in flight. */
export function currentMessage(store: Store, message: MessageRow): MessageRow {
  if (message.state !== "in_flight" || isAlive(message.owner)) return message;
  // Its owner may have settled it and exited since the row was read.
  const now = messageById(store, message.id) ?? message;
  if (now.state !== "in_flight" || now.owner !== message.owner) return currentMessage(store, now);
  return {
    ...message,
    state: message.inLane ? "queued" : "failed",
    notBefore: null,
    errorKind: "interrupted",
    errorMessage: message.inLane || !isWaitingChat(store, message)
      ? "The lmctl process that was delivering it died"
      : "The lmctl process that was to deliver it died while it waited for its turn",
  };
}

/** Whether a message waits for a busy member, or for a usage limit to lift. */
export function awaitsTurn(store: Store, { state, turnId }: MessageRow): boolean {
  return state === "in_flight" && turnById(store, turnId ?? 0)?.state !== "running";
}

/** Throws if a message that was waiting for its member has been taken back. */
export function refuseWithdrawn(store: Store, id: number): void {
  const state = messageById(store, id)?.state;
  if (state === "in_flight") return;
  throw new LmctlError("interrupted", `${messageName(id)} was ${state} while it waited`);
}

/** Fails a direct message that was still waiting for a turn. Its sender is owed the news. */
export function failWaitingMessage(store: Store, id: number, error: LmctlError): void {
  store.attempt(() => {
    const message = messageById(store, id);
    if (message?.state !== "in_flight") return;
    const owed = message.senderId !== null || isWaitingChat(store, message);
    settleMessage(store, id, { state: "failed", error, owed });
  });
}

/** Whether a call in flight is a chat with its turn still to come. A flow or a task resends its own. */
function isWaitingChat(store: Store, { turnId }: MessageRow): boolean {
  if (turnId === null) return true;
  const turn = turnById(store, turnId);
  return turn?.kind === "chat" && turn.state === "error";
}
