import { TURN_KINDS } from "../turn_kinds.ts";
import { budgetError, capError, capsOver, costGroupOf, dailyCaps } from "./budget/mod.ts";
import { LmctlError } from "../error.ts";
import { batchOf, recordKeptOutcomes, refuseWithdrawn, setDiskAside } from "./messages/mod.ts";
import {
  addMessage,
  beginTurn,
  budgetsOf,
  chargeTurns,
  markInFlight,
  messageById,
  messageName,
  type MessageRow,
  messagesInFlight,
  openMeter,
  queuedInLane,
  recentTurns,
  setCostGroup,
  settleMessage,
  setTurnSession,
} from "../base/store/mod.ts";
import { command, count, excerpt } from "../words.ts";
import type { PreparedTurn, TurnRequest } from "./request.ts";
import { type Prompt, writePrompt } from "./write_prompt.ts";

/** How much of a turn's prompt is kept for `tail`. Its messages are kept whole. */
const PROMPT_KEPT = 16_000;

/** All that one turn carries. */
export interface Delivery extends Prompt {
  /** The last of its messages. */
  messageId: number;
  hops: number;
  budgets: number[];
}

/** Puts a turn's messages in flight and counts the turn, unless a cap forbids it. */
export function startDelivery(prepared: PreparedTurn, request: TurnRequest): Delivery {
  const { claim, payer } = prepared;
  const { runtime, turn } = claim.caller;
  const { store, liveness: { owner } } = runtime;
  const budgets = request.budgets ?? turn?.budgets ?? [];
  // The caps must count what earlier turns spent.
  recordKeptOutcomes(runtime);
  if (!TURN_KINDS[claim.kind].paid) {
    beginTurn(store, claim.turnId, { prompt: "", messages: 0 });
    return { prompt: "", messageId: 0, count: 0, outcomeIds: [], hops: 0, budgets: [] };
  }
  const delivery = store.transaction(() => {
    const refusal = capError(dailyCaps(runtime, payer)) ?? budgetError(store, budgets);
    if (refusal) return refusal;
    const { messages, parked, carried } = takeMessages(prepared, { ...request, budgets });
    if (messages.length === 0) {
      return parked ?? new LmctlError("invalid", "The lane has nothing left to deliver");
    }
    setDiskAside(runtime, claim.turnId);
    const written = writePrompt(prepared, request, messages);
    const { provider, sessionId, model } = claim.member.line;
    if (claim.member.line.fallback.length > 0) {
      setTurnSession(store, claim.turnId, {
        provider,
        sessionId,
        standIn: claim.member.standIn?.name,
      });
    }
    const all = [...new Set([...budgets, ...messages.flatMap(budgetsOf)])];
    for (const { id } of messages) {
      markInFlight(store, id, { id: claim.turnId, owner, newAttempt: !carried });
    }
    chargeTurns(store, all, 1);
    setCostGroup(store, claim.turnId, costGroupOf(claim.member, claim.kind));
    const { grant: { dir, account }, session } = prepared;
    const place = { dir, account, model, sessionId: session?.id };
    openMeter(store, claim.turnId, { ...place, payerId: payer.id, budgets: all });
    beginTurn(store, claim.turnId, {
      prompt: excerpt(written.prompt, PROMPT_KEPT),
      messages: TURN_KINDS[claim.kind].briefing ? 0 : written.count,
    });
    return {
      ...written,
      messageId: messages[messages.length - 1].id,
      hops: Math.max(...messages.map(({ hops }) => hops)),
      budgets: all,
    };
  });
  if (delivery instanceof LmctlError) throw delivery;
  warnOfUnknownCost(prepared, delivery.budgets);
  return delivery;
}

/** The sender's lane and then the new message. A later round has those of the round before. */
function takeMessages(
  prepared: PreparedTurn,
  { text, messageId, budgets = [] }: TurnRequest,
): { messages: MessageRow[]; parked?: LmctlError; carried?: boolean } {
  const { claim } = prepared;
  const { runtime: { store, liveness: { owner } }, turn } = claim.caller;
  const carried = messagesInFlight(store, claim.turnId);
  if (carried.length > 0) return { messages: carried, carried: true };
  if (messageId !== undefined) refuseWithdrawn(store, messageId);
  const { messages, parked } = takeLane(prepared);
  const envelope = {
    senderId: claim.sender?.id,
    receiverId: claim.member.id,
    hops: turn?.hops ?? 0,
  };
  const own = messageId !== undefined
    ? messageById(store, messageId)
    : text !== undefined && addMessage(store, { ...envelope, text, budgets, owner });
  return { messages: own ? [...messages, own] : messages, parked };
}

/** The next batch of the sender's lane. Messages whose budget ran out while they waited are parked. */
function takeLane(
  { claim, notices }: PreparedTurn,
): { messages: MessageRow[]; parked?: LmctlError } {
  const { store } = claim.caller.runtime;
  const queued: MessageRow[] = [];
  let parked: LmctlError | undefined;
  if (!claim.sender || !TURN_KINDS[claim.kind].conversation) return { messages: [] };
  for (const message of queuedInLane(store, claim.sender.id, claim.member.id)) {
    const spent = budgetError(store, budgetsOf(message));
    const hint = "a person can deliver it under a new --budget or --max-turns";
    const error = spent && new LmctlError(spent.kind, spent.message, { hint });
    if (error) settleMessage(store, message.id, { state: "failed", error, owed: true });
    else queued.push(message);
    parked ??= error;
  }
  const inChat = claim.kind === "chat";
  const { messages, left } = batchOf(queued, { inChat });
  if (inChat && left.length > 0) {
    notices.push(
      `this chat goes ahead of ${count(left.length, "queued message")} that didn't fit in it; ` +
        `the relay or ${command("mail", "deliver", messageName(left[0].id))} delivers the lane`,
    );
  }
  return { messages, parked };
}

function warnOfUnknownCost(
  { claim, loaded, payer, notices }: PreparedTurn,
  budgets: number[],
): void {
  const { runtime } = claim.caller;
  const [cap] = capsOver(runtime, { budgets, payer });
  if (!cap) return;
  const last = recentTurns(runtime.store, claim.member.id, 10)
    .find(({ state, kind }) => state === "ok" && TURN_KINDS[kind].paid);
  if (loaded.provider.usage && last?.costUsd !== null) return;
  notices.push(`${claim.member.alias}'s cost is unknown, so ${cap.name} can't count it`);
}
