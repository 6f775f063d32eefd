import {
  memberById,
  type MemberRef,
  messageName,
  type MessageRow,
  messageText,
  type Store,
  turnTexts,
} from "../../base/store/mod.ts";
import { excerpt } from "../../words.ts";

/** The most that late replies take of a prompt together, so that they can't make a turn fail. */
const OUTCOME_CHARS = 100_000;

export interface PromptParts {
  /** What lmctl itself has to say, such as what changed in the teamfile. */
  notices: readonly string[];
  /** The receiver's own messages, whose outcome it never collected. */
  outcomes: readonly MessageRow[];
  messages: readonly MessageRow[];
  /** What lmctl says after the messages. */
  closing?: string;
  /** Whether to leave out who is asking. */
  bare: boolean;
}

/** The text of a turn. Each part has one line above it; a message's own lines are never touched. */
export function composePrompt(store: Store, receiver: MemberRef, parts: PromptParts): string {
  const nameOf = (id: number | null): string => {
    if (id === null) return "the operator";
    const { team, alias } = memberById(store, id);
    return team === receiver.team ? alias : `${team}:${alias}`;
  };
  const before = [
    ...parts.notices,
    ...parts.outcomes.map((message) => {
      const sent = `Your message ${messageName(message.id)} to ${nameOf(message.receiverId)}`;
      if (message.state !== "delivered") return `[lmctl] ${sent} failed: ${message.errorMessage}`;
      const reply = replyTo(store, message) ?? "";
      const share = Math.floor(OUTCOME_CHARS / parts.outcomes.length);
      const rest = reply.length > share
        ? `\n[lmctl] \`lmctl mail read ${messageName(message.id)}\` prints the whole reply.`
        : "";
      return `[lmctl] ${sent} was answered after you stopped waiting:\n${
        excerpt(reply, share)
      }${rest}`;
    }),
  ];
  const messages = parts.messages.map((message) => {
    const text = messageText(store, message.id);
    if (parts.bare || (message.senderId === null && before.length === 0)) return text;
    return `[lmctl] ${heading(message, nameOf(message.senderId))}:\n${text}`;
  });
  return [...before, ...messages, ...parts.closing ? [parts.closing] : []].join("\n\n");
}

/** The reply that a message got, if it was delivered. */
export function replyTo(store: Store, message: MessageRow): string | null {
  return message.turnId === null ? null : turnTexts(store, message.turnId).reply;
}

function heading(message: MessageRow, sender: string): string {
  if (!message.inLane) return `Message from ${sender}`;
  const what = message.replyTo === null
    ? `Queued message ${messageName(message.id)} from ${sender}`
    : `Reply from ${sender} to your message ${messageName(message.replyTo)}`;
  return message.turnId === null
    ? what
    : `${what} (possible repeat: an earlier delivery was cut off)`;
}
