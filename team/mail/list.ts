import { currentMessage, type Lane, lanes } from "../messages/mod.ts";
import { type Caller, senderOf } from "../runtime/mod.ts";
import {
  memberById,
  type MemberRef,
  messageName,
  type MessageRow,
  sentMessages,
  Store,
} from "../store/mod.ts";

/** A member, as a sender or a receiver. */
export type MemberName = MemberRef;

/** A message without its text. One from the operator has no `sender`. */
export interface MessageSummary
  extends
    Pick<MessageRow, "id" | "state" | "attempts" | "hops" | "createdAt" | "errorKind" | "preview"> {
  /** Such as `msg_12`. */
  name: string;
  sender?: MemberName;
  receiver: MemberName;
  /** The name of the message that this one answers. */
  replyTo: string | null;
  error: string | null;
}

/** Every message that is queued, being delivered, or parked as failed, oldest first. */
export function pendingMail({ runtime: { store } }: Caller): MessageSummary[] {
  return lanes(store).flatMap(({ messages }) => messages).sort((a, b) => a.id - b.id)
    .map((message) => summarize(store, message));
}

/** A member's latest messages, or for an operator everyone's, oldest first. */
export function sentMail(caller: Caller, limit: number): MessageSummary[] {
  const { store } = caller.runtime;
  return sentMessages(store, limit, senderOf(caller)?.id).reverse()
    .map((message) => summarize(store, currentMessage(store, message)));
}

/** The names of the messages that wait in a lane. */
export function queuedNames({ messages }: Lane): string[] {
  return messages.filter(({ state }) => state === "queued").map(({ id }) => messageName(id));
}

export function summarize(store: Store, message: MessageRow): MessageSummary {
  const { id, state, attempts, hops, createdAt, errorKind, preview, senderId, replyTo } = message;
  return {
    ...{ id, name: messageName(id), state, attempts, hops, createdAt, errorKind, preview },
    sender: senderId === null ? undefined : memberById(store, senderId),
    receiver: memberById(store, message.receiverId),
    replyTo: replyTo === null ? null : messageName(replyTo),
    error: message.errorMessage,
  };
}
