import { settlementOf, type TurnEnd } from "../../base/policy/mod.ts";
import type { Runtime } from "../../programs/runtime/mod.ts";
import {
  budgetsOf,
  chargeTurns,
  eventsOfTurn,
  type MessageRow,
  messagesInFlight,
  settleMessage,
  type Store,
  turnById,
  type TurnRow,
} from "../../base/store/mod.ts";
import { TURN_KINDS } from "../../turn_kinds.ts";
import { addToLane } from "./lanes.ts";

/** How a turn ended, and what its sender does next. */
export interface DeliveryEnd extends TurnEnd {
  /** Whether the sender is to get the outcome as queued mail. */
  replyBack?: boolean;
}

/** Takes a turn's messages out of flight. Call it in the transaction that ends the turn. */
export function settleDelivery(runtime: Runtime, turnId: number, end: DeliveryEnd): void {
  const messages = messagesInFlight(runtime.store, turnId);
  const turn = turnById(runtime.store, turnId);
  // A turn has one reply, so only its last question is answered. A reply is never answered.
  const asking = !(turn && TURN_KINDS[turn.kind].awaitedBySender) &&
    messages.findLast(({ senderId, replyTo }) => senderId !== null && replyTo === null);
  for (const message of messages) {
    if (end.retried && !message.inLane) continue;
    const settlement = settlementOf(message, end, Date.now());
    const isNews = message === asking && settlement.state !== "queued";
    const sentBack = isNews && end.replyBack && sendBack(runtime, messages, { message, end });
    settleMessage(runtime.store, message.id, { ...settlement, owed: isNews && !sentBack });
  }
  if (turn && wasTurnedAway(runtime.store, turn)) {
    chargeTurns(runtime.store, messages.flatMap(budgetsOf), -1);
  }
}

/** A try that only met a usage limit is no turn, or waiting for the limit would use up a cap. */
function wasTurnedAway(store: Store, { id, errorKind, outputTokens, costUsd }: TurnRow): boolean {
  return errorKind === "upstream_throttled" && !outputTokens && !costUsd &&
    !eventsOfTurn(store, id).some(({ type }) => type === "tool");
}

/** Queues the outcome in the opposite lane. Gives false if the hop limit parked it. */
function sendBack(
  runtime: Runtime,
  delivered: readonly MessageRow[],
  { message, end }: { message: MessageRow; end: DeliveryEnd },
): boolean {
  if (message.senderId === null) return false;
  const { parked } = addToLane(runtime, {
    senderId: message.receiverId,
    receiverId: message.senderId,
    text: end.reply ?? `[lmctl] It could not be delivered: ${end.error?.explanation}`,
    replyTo: message.id,
    hops: Math.max(...delivered.map(({ hops }) => hops)) + 1,
    budgets: [...new Set(delivered.flatMap(budgetsOf))],
  });
  return !parked;
}
