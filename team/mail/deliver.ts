import { budgetError, budgetsFor, type Caps } from "../budget/mod.ts";
import { LmctlError } from "../error.ts";
import { awaitsTurn, type Lane } from "../messages/mod.ts";
import { type Caller, isOperator } from "../runtime/mod.ts";
import {
  budgetsOf,
  memberById,
  messageName,
  type MessageRow,
  queuedInLane,
  setBudgets,
  settleMessage,
} from "../store/mod.ts";
import type { TurnRequest } from "../turn/mod.ts";
import { runWork, type WorkResult } from "../work/mod.ts";
import { findMessage } from "./read.ts";

export type DeliveryOptions = Pick<TurnRequest, "replyBack" | "watch" | "accepted"> & {
  waitMs?: number;
  /** Whether the relay delivers it, which starts no turn that is known to meet a limit. */
  isQueued?: boolean;
};

/** Delivers a lane's queued messages, in order, as one turn. */
export async function deliverLane(
  caller: Caller,
  lane: Pick<Lane, "sender" | "receiver">,
  options: DeliveryOptions,
): Promise<WorkResult> {
  const [first] = queuedInLane(caller.runtime.store, lane.sender.id, lane.receiver.id);
  return await runWork({ ...caller, onBehalfOf: lane.sender }, lane.receiver, {
    kind: "mail",
    name: first && messageName(first.id),
    waitMs: options.waitMs,
    isQueued: options.isQueued,
    request: () => ({ ...options }),
  });
}

/** Delivers the lane that a message is in. A person may bring a parked message back this way. */
export function deliverMessage(
  caller: Caller,
  name: string,
  options: DeliveryOptions & Caps,
): Promise<WorkResult> {
  const { store } = caller.runtime;
  const lane = store.transaction(() => {
    const message = inLane(findMessage(caller, name));
    const { id, state, senderId, receiverId } = message;
    if (state === "failed" && !isOperator(caller)) {
      throw new LmctlError(
        "access_denied",
        `${messageName(id)} is parked: a person must deliver it`,
      );
    }
    if (state === "failed") settleMessage(store, id, { state: "queued", attempts: 0 });
    if ((options.maxUsd ?? options.maxTurns) !== undefined) addCaps(caller, message, options);
    return { sender: memberById(store, senderId), receiver: memberById(store, receiverId) };
  });
  return deliverLane(caller, lane, options);
}

/** Takes back a message that is queued or waiting. It stays in the history. */
export function withdrawMessage(
  caller: Caller,
  name: string,
  state: "acked" | "cancelled",
): number {
  const { store } = caller.runtime;
  return store.transaction(() => {
    const message = findMessage(caller, name);
    const { id } = awaitsTurn(store, message) ? message : inLane(message);
    settleMessage(store, id, { state });
    return id;
  });
}

/** New caps cover the message and all that follows from it. A person's replace any that ran out. */
function addCaps(caller: Caller, message: MessageRow, caps: Caps): void {
  const { store } = caller.runtime;
  const kept = budgetsOf(message).filter((id) => !isOperator(caller) || !budgetError(store, [id]));
  setBudgets(store, message.id, [...kept, ...budgetsFor(caller, caps)]);
}

function inLane(message: MessageRow): MessageRow & { senderId: number } {
  const { id, state, senderId } = message;
  const name = messageName(id);
  if (state === "in_flight") {
    throw new LmctlError("busy", `${name} is being delivered, so its receiver is busy`, {
      hint: `\`lmctl mail read ${name} --wait\` gets the reply, and \`lmctl stop\` ends the turn`,
    });
  }
  if (message.inLane && senderId !== null && (state === "queued" || state === "failed")) {
    return { ...message, senderId };
  }
  throw new LmctlError("invalid", `${name} is not waiting in a lane: it is ${state}`, {
    hint: `\`lmctl mail history ${name}\` shows what happened`,
  });
}
