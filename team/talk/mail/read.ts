import { Wait } from "../../turn/claim/mod.ts";
import { LmctlError } from "../../error.ts";
import { currentMessage } from "../../turn/messages/mod.ts";
import { type Caller, senderOf } from "../../programs/runtime/mod.ts";
import {
  latestOfOwner,
  markCollected,
  memberById,
  messageById,
  messageName,
  type MessageRow,
  queuedInLane,
  sentMessages,
  settleMessage,
  watchStore,
} from "../../base/store/mod.ts";
import { type MessageSummary, summarize } from "./list.ts";

/** The message that `msg_12` or `12` names. No name means the caller's latest. */
export function findMessage(caller: Caller, name?: string): MessageRow {
  const { store } = caller.runtime;
  const id = name?.trim().match(/^(?:msg_)?(\d{1,15})$/i)?.[1];
  if (name !== undefined && id === undefined) {
    throw new LmctlError("usage", `"${name}" is not a message id, such as msg_12`);
  }
  const message = id ? messageById(store, Number(id)) : latestOf(caller);
  if (message) return currentMessage(store, message);
  throw new LmctlError(
    "invalid",
    `There is no message ${id ? messageName(Number(id)) : "of yours"}`,
    {
      hint: "`lmctl mail sent` lists the latest",
    },
  );
}

/** A person's own agent is no member, but sends all its messages through one process. */
function latestOf(caller: Caller): MessageRow | undefined {
  const { store, liveness } = caller.runtime;
  const sender = senderOf(caller);
  if (sender) return sentMessages(store, { senderId: sender.id, limit: 1 })[0];
  const own = latestOfOwner(store, liveness.owner);
  if (own) return own;
  throw new LmctlError("usage", "A message id is needed");
}

/** How a message stands now, and which turn delivers it. No name means the caller's latest. */
export function readMessage(
  caller: Caller,
  name?: string,
): MessageSummary & { turnId: number | null } {
  const message = findMessage(caller, name);
  return { ...summarize(caller.runtime.store, message), turnId: message.turnId };
}

/** Whether a message may still get a reply. */
export function isOpen({ state }: Pick<MessageSummary, "state">): boolean {
  return state === "queued" || state === "in_flight";
}

/** Waits until a message is no longer open, or the time is up, and gives it as it then stands. */
export async function awaitMessage(
  caller: Caller,
  message: MessageSummary,
  options: { waitMs: number; gone: AbortSignal },
): Promise<MessageSummary> {
  const { store } = caller.runtime;
  const deadline = Date.now() + options.waitMs;
  if (!isOpen(message)) return message;
  using _wait = new Wait(caller, memberById(store, message.receiver.id), { inLine: false });
  for await (const _ of watchStore(store, caller.signal)) {
    message = readMessage(caller, message.name);
    if (!isOpen(message) || Date.now() >= deadline || options.gone.aborted) break;
  }
  return message;
}

/** Notes that a message's sender has seen its outcome, so that it isn't told a second time. */
export function collectReply(caller: Caller, id: number): void {
  const { store } = caller.runtime;
  const sender = senderOf(caller);
  if (!sender) return;
  store.attempt(() => {
    const message = messageById(store, id);
    if (message?.senderId !== sender.id) return;
    markCollected(store, id);
    const sentBack = queuedInLane(store, message.receiverId, sender.id).find((m) =>
      m.replyTo === id
    );
    if (sentBack) settleMessage(store, sentBack.id, { state: "acked" });
  });
}
