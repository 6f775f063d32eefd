import { currentMessage, type Lane, lanes, lostCalls } from "../../turn/messages/mod.ts";
import { type Caller, senderOf } from "../../programs/runtime/mod.ts";
import {
  memberById,
  type MemberRef,
  messageName,
  type MessageRow,
  type MessageState,
  sentMessages,
  Store,
} from "../../base/store/mod.ts";
import { resolveAddress } from "../../members/teamfile/mod.ts";

/** A member, as a sender or a receiver. */
export type MemberName = MemberRef;

/** A message without its text. One from the operator has no `sender`. */
export interface MessageSummary extends
  Pick<
    MessageRow,
    "id" | "state" | "attempts" | "hops" | "createdAt" | "errorKind" | "stopped" | "preview"
  > {
  /** The id as it is shown, such as `msg_12`. */
  name: string;
  sender?: MemberName;
  receiver: MemberName;
  /** The name of the message that this one answers. */
  replyTo: string | null;
  error: string | null;
}

/** Which messages to list. */
export interface MailFilter {
  /** The receiver's address. */
  to?: string;
  state?: MessageState;
  /** The earliest time of sending. */
  since?: number;
  limit?: number;
}

/** How many of a lane's messages a line of the log names. */
const NAMES_SHOWN = 3;

/** The messages that are queued, being delivered, or failed and waiting for a person, oldest first. */
export function pendingMail(
  caller: Caller,
  { to, limit }: Pick<MailFilter, "to" | "limit"> = {},
): MessageSummary[] {
  const { store } = caller.runtime;
  const receiverId = idOf(caller, to);
  return [...lanes(store).flatMap(summarizeLane), ...lostMessages(store)]
    .filter(({ receiver }) => receiverId === undefined || receiver.id === receiverId)
    .sort((a, b) => a.id - b.id).slice(0, limit);
}

/** The chats that failed while they waited for their turn, with nobody there to hear of it. */
export function lostMessages(store: Store): MessageSummary[] {
  return lostCalls(store).map((message) => summarize(store, message));
}

/** A member's latest messages, or for an operator everyone's, oldest first. */
export function sentMail(caller: Caller, filter: MailFilter & { limit: number }): MessageSummary[] {
  const { store } = caller.runtime;
  const { limit, state, since } = filter;
  const among = { senderId: senderOf(caller)?.id, receiverId: idOf(caller, filter.to), since };
  // What is stored as in flight may be in another state by now, if its process has died.
  const inFlight = state === "queued" || state === "failed"
    ? sentMessages(store, { ...among, state: "in_flight" })
    : [];
  return [...sentMessages(store, { ...among, state, limit }), ...inFlight]
    .map((message) => currentMessage(store, message))
    .filter((message) => state === undefined || message.state === state)
    .sort((a, b) => a.id - b.id).slice(-limit).map((message) => summarize(store, message));
}

/** The names of a lane's first few messages, and then how many more it has. */
export function queuedNames({ messages }: Lane): string[] {
  const names = messages.slice(0, NAMES_SHOWN).map(({ id }) => messageName(id));
  const more = messages.length - names.length;
  return more > 0 ? [...names, `and ${more} more`] : names;
}

export function summarize(store: Store, message: MessageRow): MessageSummary {
  const { senderId, receiverId } = message;
  const sender = senderId === null ? undefined : memberById(store, senderId);
  return summaryOf(message, sender, memberById(store, receiverId));
}

export function summarizeLane({ sender, receiver, messages }: Lane): MessageSummary[] {
  return messages.map((message) => summaryOf(message, sender, receiver));
}

function summaryOf(
  message: MessageRow,
  sender: MemberName | undefined,
  receiver: MemberName,
): MessageSummary {
  const { id, state, attempts, hops, createdAt, errorKind, preview, replyTo } = message;
  return {
    id,
    name: messageName(id),
    state,
    attempts,
    hops,
    createdAt,
    errorKind,
    stopped: message.stopped,
    preview,
    sender,
    receiver,
    replyTo: replyTo === null ? null : messageName(replyTo),
    error: message.errorMessage,
  };
}

function idOf(caller: Caller, address?: string): number | undefined {
  return address === undefined ? undefined : resolveAddress(caller, address).member.id;
}
