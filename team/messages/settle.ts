import type { LmctlError } from "../error.ts";
import type { Runtime } from "../runtime/mod.ts";
import {
  budgetsOf,
  chargeTurns,
  eventsOfTurn,
  type MessageRow,
  messagesInFlight,
  type Settlement,
  settleMessage,
  type Store,
  turnById,
  type TurnRow,
} from "../store/mod.ts";
import { addToLane } from "./lanes.ts";

/** How a turn ended, as far as its messages care. */
export interface DeliveryEnd {
  reply?: string;
  error?: LmctlError;
  /** Whether the sender is to get the outcome as queued mail. */
  replyBack?: boolean;
  /** What cut the turn off, if it was neither the provider nor a crash. */
  cause?: "stop" | "shutdown";
  /** Whether the sender is about to send its direct message again. */
  retried?: boolean;
}

const MAX_ATTEMPTS = 3;
const RETRY_MS = 1500;
const THROTTLED_RETRY_MS = 60_000;

/** Takes a turn's messages out of flight. Call it in the transaction that ends the turn. */
export function settleDelivery(runtime: Runtime, turnId: number, end: DeliveryEnd): void {
  const messages = messagesInFlight(runtime.store, turnId);
  const turn = turnById(runtime.store, turnId);
  // A turn has one reply, so its sender is told once. A reply gets no reply.
  const asking = (turn?.kind === "chat" || turn?.kind === "mail") &&
    messages.findLast(({ senderId, replyTo }) => senderId !== null && replyTo === null);
  for (const message of messages) {
    if (end.retried && !message.inLane) continue;
    const settlement = settlementOf(message, end);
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

function settlementOf({ inLane, attempts }: MessageRow, end: DeliveryEnd): Settlement {
  const { error, cause } = end;
  if (!error) return { state: "delivered" };
  // Delivering a stopped message again would undo the stop.
  if (!inLane || cause === "stop") return { state: "failed", error };
  if (cause === "shutdown") return { state: "queued", error, attempts: attempts - 1 };
  if (error.kind === "upstream_throttled") {
    const notBefore = Math.max(
      error.resetAt ?? Date.now() + THROTTLED_RETRY_MS,
      Date.now() + RETRY_MS,
    );
    return { state: "queued", error, attempts: attempts - 1, notBefore };
  }
  if (attempts >= MAX_ATTEMPTS) return { state: "failed", error };
  return { state: "queued", error, notBefore: Date.now() + RETRY_MS * attempts };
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
