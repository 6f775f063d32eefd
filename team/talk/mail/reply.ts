import { LmctlError } from "../../error.ts";
import { replyTo } from "../../turn/messages/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import {
  costOfTurns,
  deliveriesOf,
  eventsOfTurn,
  markCollected,
  messageById,
  messageName,
  type Round,
  roundsOf,
  turnById,
  type TurnUsage,
} from "../../base/store/mod.ts";
import { chat, type ChatRequest, type ChatResult } from "./chat.ts";
import { collectReply, findMessage } from "./read.ts";

/** What a finished turn answered. */
export interface TurnReply {
  messageId: number;
  /** The message's name, such as `msg_12`. */
  name: string;
  replyText: string;
  model?: string | null;
  usage: { [Field in keyof TurnUsage]?: TurnUsage[Field] | null };
  /** What all the turns that tried to deliver it cost together. */
  totalCostUsd?: number | null;
  denied: readonly string[];
  /** The round that passed, if the work was checked. */
  round?: Round;
  /** Who did the work, if that was a stand-in. */
  fallback?: string;
}

export interface ReplyRequest extends Omit<ChatRequest, "accepted" | "waiting"> {
  /** Called with the message's name when its turn is about to start. */
  accepted?(name: string): void;
  /** Called when the message is stored but has to wait, with the reason. */
  waiting?(name: string, reason: LmctlError): void;
}

/**
 * Runs a chat for a caller that takes the answer itself. A failure counts as seen at once. A reply
 * counts as seen only when the caller has received it and calls `collectReply`.
 */
export async function chatForReply(
  caller: Caller,
  request: ReplyRequest,
): Promise<ChatResult & { name: string }> {
  let started: number | undefined;
  let stored: number | undefined;
  try {
    const result = await chat(caller, {
      ...request,
      accepted: (id) => request.accepted?.(messageName(started = id)),
      waiting: (id, reason) => request.waiting?.(messageName(stored = id), reason),
    });
    return { ...result, name: messageName(result.messageId) };
  } catch (thrown) {
    if (stored !== undefined && !request.gone?.aborted) collectWaitFailure(caller, stored);
    if (started === undefined || !(thrown instanceof LmctlError)) throw thrown;
    if (!request.gone?.aborted) collectReply(caller, started);
    throw thrown.with({ message_id: messageName(started) });
  }
}

/** The stored reply to a message that was delivered. */
export function storedReply(caller: Caller, name: string): TurnReply {
  const { store } = caller.runtime;
  const message = findMessage(caller, name);
  const turn = turnById(store, message.turnId ?? 0);
  const events = eventsOfTurn(store, message.turnId ?? 0);
  return {
    messageId: message.id,
    name: messageName(message.id),
    replyText: replyTo(store, message) ?? "",
    model: turn?.model,
    usage: { ...turn, costEstimated: turn?.costEstimated === 1 },
    totalCostUsd: costOfTurns(store, deliveriesOf(store, message.id)),
    fallback: turn?.standIn ?? undefined,
    round: roundsOf(store, "turn", message.turnId ?? 0).at(-1),
    denied: events.filter(({ type }) => type === "denied").map(({ text }) => text),
  };
}

/** A message that failed while it waited stays in view, unless its caller gets the error. */
function collectWaitFailure(caller: Caller, id: number): void {
  const { store } = caller.runtime;
  // A member that is being stopped reads nothing more.
  if (caller.turn && caller.signal.aborted) return;
  store.attempt(() => messageById(store, id)?.state === "failed" && markCollected(store, id));
}
