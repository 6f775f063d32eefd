import { findMessage, type MessageSummary, summarize } from "../talk/mail/mod.ts";
import { replyTo } from "../turn/messages/mod.ts";
import type { Caller } from "../programs/runtime/mod.ts";
import {
  ackOf,
  deliveriesOf,
  type MessageRow,
  messageText,
  Store,
  turnById,
} from "../base/store/mod.ts";
import { currentTurn } from "./state.ts";

/** A message, and all that happened to it. */
export interface MessageHistory {
  message: MessageSummary;
  text: string;
  replyText: string | null;
  steps: HistoryStep[];
}

interface HistoryStep {
  at: number;
  event: string;
  detail: string | null;
}

export function messageHistory(caller: Caller, name: string): MessageHistory {
  const { store } = caller.runtime;
  const message = findMessage(caller, name);
  return {
    message: summarize(store, message),
    text: messageText(store, message.id),
    replyText: message.state === "delivered" ? replyTo(store, message) : null,
    steps: withAck(stepsOf(store, message), ackOf(store, message.id)),
  };
}

function withAck(steps: HistoryStep[], ack?: { at: number; note: string | null }): HistoryStep[] {
  if (!ack) return steps;
  const others = steps.filter(({ event }) => event !== "acked");
  return [...others, { at: ack.at, event: "acked", detail: ack.note }].sort((a, b) => a.at - b.at);
}

function stepsOf(store: Store, message: MessageRow): HistoryStep[] {
  const { id, inLane, state, createdAt, settledAt, errorMessage } = message;
  const steps: HistoryStep[] = [{
    at: createdAt,
    event: inLane ? "queued" : "accepted",
    detail: null,
  }];
  for (const row of deliveriesOf(store, id).flatMap((turnId) => turnById(store, turnId) ?? [])) {
    const turn = currentTurn(store, row);
    steps.push({ at: turn.startedAt, event: "in_flight", detail: `pid ${turn.pid}` });
    if (turn.state === "running") continue;
    const event = turn.state === "ok" ? "delivered" : "delivery_failed";
    steps.push({ at: turn.endedAt ?? turn.startedAt, event, detail: turn.errorMessage });
  }
  if (settledAt === null || state === "delivered" || state === "in_flight") return steps;
  const repeated = errorMessage === steps.at(-1)?.detail;
  return [...steps, { at: settledAt, event: state, detail: repeated ? null : errorMessage }];
}
