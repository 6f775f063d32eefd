import { budgetError, callCaps, capError, dailyCaps } from "../budget/mod.ts";
import type { Claim } from "../claim/mod.ts";
import { LmctlError } from "../error.ts";
import { composePrompt, refuseWithdrawn } from "../messages/mod.ts";
import {
  addMessage,
  beginTurn,
  budgetsOf,
  chargeTurns,
  markInFlight,
  messageById,
  type MessageRow,
  messagesInFlight,
  messagesOwedTo,
  queuedInLane,
  recentTurns,
  settleMessage,
} from "../store/mod.ts";
import { excerpt } from "../words.ts";
import { briefingRecord, briefingUpdate } from "./briefing.ts";
import type { PreparedTurn, TurnRequest } from "./request.ts";

/** How much of a turn's prompt is kept for `tail`. Its messages are kept whole. */
const PROMPT_KEPT = 16_000;

/** All that one turn carries. */
export interface Delivery {
  prompt: string;
  /** The last of its messages. */
  messageId: number;
  count: number;
  /** What the member knows of its team once it has read the prompt. */
  briefing?: string;
  /** The messages whose outcome the member is told of. */
  owed: number[];
  hops: number;
  budgets: number[];
}

/** Puts a turn's messages in flight and counts the turn, unless a cap forbids it. */
export function startDelivery(prepared: PreparedTurn, request: TurnRequest): Delivery {
  const { claim, stored, payer } = prepared;
  const { runtime, turn } = claim.caller;
  const { store, liveness: { owner } } = runtime;
  const budgets = request.budgets ?? turn?.budgets ?? [];
  if (claim.kind === "terminal") {
    beginTurn(store, claim.turnId, { prompt: "", messages: 0 });
    return { prompt: "", messageId: 0, count: 0, owed: [], hops: 0, budgets: [] };
  }
  const delivery = store.transaction(() => {
    const refusal = capError(dailyCaps(runtime, payer)) ?? budgetError(store, budgets);
    if (refusal) return refusal;
    const { followUp } = request;
    const { messages, parked } = takeMessages(claim, { ...request, budgets });
    if (messages.length === 0 && followUp === undefined) {
      return parked ?? new LmctlError("invalid", "The lane has nothing left to deliver");
    }
    const unread = followUp === undefined ? messages : [];

    const conversing = claim.kind !== "seed" && claim.kind !== "refresh";
    const owed = conversing ? messagesOwedTo(store, claim.member.id) : [];
    // A session with instructions of its own needs no team briefing until someone chats with it.
    const briefed = request.systemPrompt === undefined || Boolean(stored?.briefing);
    const update = conversing && briefed
      ? briefingUpdate(claim, stored?.briefing ?? undefined)
      : undefined;
    const conflicts = conversing && prepared.conflicts && `[lmctl] ${prepared.conflicts}`;
    const prompt = composePrompt(store, claim.member, {
      notices: [update, conflicts, followUp].filter((text) => typeof text === "string"),
      owed,
      closing: prepared.loaded.provider.schema ? undefined : askForJson(request),
      messages: unread,
      bare: !conversing || claim.kind === "verdict",
    });
    const all = [...new Set([...budgets, ...messages.flatMap(budgetsOf)])];
    const flight = { id: claim.turnId, owner, newAttempt: followUp === undefined };
    for (const { id } of messages) markInFlight(store, id, flight);
    chargeTurns(store, all, 1);
    beginTurn(store, claim.turnId, {
      prompt: excerpt(prompt, PROMPT_KEPT),
      messages: conversing ? unread.length : 0,
    });
    return {
      prompt,
      messageId: messages.at(-1)?.id ?? 0,
      count: unread.length,
      briefing: briefed ? briefingRecord(claim) : undefined,
      owed: owed.map(({ id }) => id),
      hops: Math.max(0, ...messages.map(({ hops }) => hops)),
      budgets: all,
    };
  });
  if (delivery instanceof LmctlError) throw delivery;
  warnOfUnknownCost(prepared, delivery.budgets);
  return delivery;
}

function askForJson({ schema }: TurnRequest): string | undefined {
  return schema && "[lmctl] Reply with nothing but one JSON value that is valid against this " +
      `JSON Schema:\n${JSON.stringify(schema.json)}`;
}

/** The sender's lane and then the new message. A later round has those of the round before. */
function takeMessages(
  claim: Claim,
  { text, messageId, followUp, budgets = [] }: TurnRequest,
): { messages: MessageRow[]; parked?: LmctlError } {
  const { runtime: { store, liveness: { owner } }, turn } = claim.caller;
  if (messageId !== undefined) refuseWithdrawn(store, messageId);
  const { messages, parked } = followUp === undefined
    ? takeLane(claim)
    : { messages: messagesInFlight(store, claim.turnId).filter(({ id }) => id !== messageId) };
  const envelope = {
    senderId: claim.sender?.id,
    receiverId: claim.member.id,
    hops: turn?.hops ?? 0,
  };
  const own = messageId !== undefined
    ? messageById(store, messageId)
    : text !== undefined && followUp === undefined &&
      addMessage(store, { ...envelope, text, budgets, owner });
  return { messages: own ? [...messages, own] : messages, parked };
}

/** The sender's queued messages. Those whose budget ran out while they waited are parked. */
function takeLane(claim: Claim): { messages: MessageRow[]; parked?: LmctlError } {
  const { store } = claim.caller.runtime;
  const messages: MessageRow[] = [];
  let parked: LmctlError | undefined;
  if (!claim.sender || (claim.kind !== "chat" && claim.kind !== "mail")) return { messages };
  for (const message of queuedInLane(store, claim.sender.id, claim.member.id)) {
    const spent = budgetError(store, budgetsOf(message));
    const hint = "a person can deliver it under a new --budget or --max-turns";
    const error = spent && new LmctlError(spent.kind, spent.message, { hint });
    if (error) settleMessage(store, message.id, { state: "failed", error, owed: true });
    else messages.push(message);
    parked ??= error;
  }
  return { messages, parked };
}

function warnOfUnknownCost(
  { claim, loaded, payer, notices }: PreparedTurn,
  budgets: number[],
): void {
  const { runtime } = claim.caller;
  const [cap] = [...callCaps(runtime.store, budgets), ...dailyCaps(runtime, payer)];
  if (!cap) return;
  const last = recentTurns(runtime.store, claim.member.id, 10).find(({ state }) => state === "ok");
  if (loaded.provider.usage && last?.costUsd !== null) return;
  notices.push(`${claim.member.alias}'s cost is unknown, so ${cap.name} can't count it`);
}
