import { budgetError, budgetsFor, type Caps } from "../../turn/budget/mod.ts";
import { asError, LmctlError } from "../../error.ts";
import {
  failWaitingMessage,
  type Lane,
  lostCalls,
  refuseWithdrawn,
} from "../../turn/messages/mod.ts";
import { type Caller, isOperator } from "../../programs/runtime/mod.ts";
import {
  budgetsOf,
  firstInLane,
  memberById,
  messageName,
  type MessageRow,
  queuedInLane,
  setBudgets,
  settleMessage,
  Store,
  takeOverCall,
} from "../../base/store/mod.ts";
import type { TurnRequest } from "../../turn/mod.ts";
import { runWork, type WorkResult } from "../../work/mod.ts";
import { removeUnusedAttachments } from "./attach.ts";
import { keptOptions } from "./kept_options.ts";
import { findMessage } from "./read.ts";

export type DeliveryOptions = Pick<TurnRequest, "replyBack" | "watch" | "accepted"> & {
  waitMs?: number;
  /** Whether the relay delivers it, which starts no turn that is known to meet a limit. */
  isQueued?: boolean;
};

/** Delivers the next batch of a lane's queued messages, in order, as one turn. */
export async function deliverLane(
  caller: Caller,
  lane: Pick<Lane, "sender" | "receiver">,
  options: DeliveryOptions,
): Promise<WorkResult> {
  const first = firstInLane(caller.runtime.store, lane.sender.id, lane.receiver.id);
  return await runWork({ ...caller, onBehalfOf: lane.sender }, lane.receiver, {
    kind: "mail",
    name: first && messageName(first.id),
    waitMs: options.waitMs,
    isQueued: options.isQueued,
    request: () => ({ ...options }),
  });
}

/**
 * Delivers the lane that a message is in, and yields the result of each batch. A person may bring
 * a parked message back this way, or a chat that was lost while it waited.
 */
export async function* deliverMessage(
  caller: Caller,
  name: string,
  options: DeliveryOptions & Caps,
): AsyncGenerator<WorkResult> {
  const { store, liveness } = caller.runtime;
  const { message, caps } = store.transaction(() => {
    const message = undelivered(store, findMessage(caller, name));
    const { id, state } = message;
    if (state === "failed" && !isOperator(caller)) {
      throw new LmctlError(
        "access_denied",
        `${messageName(id)} is parked: a person must deliver it`,
      );
    }
    if (!message.inLane) takeOverCall(store, id, liveness.owner);
    else if (state === "failed") settleMessage(store, id, { state: "queued", attempts: 0 });
    const hasCaps = (options.maxUsd ?? options.maxTurns) !== undefined;
    const caps = hasCaps ? budgetsFor(caller, options) : [];
    // A person's new caps replace any that ran out.
    const replaces = hasCaps && isOperator(caller);
    const kept = budgetsOf(message).filter((id) => !replaces || !budgetError(store, [id]));
    setBudgets(store, id, kept);
    return { message: { ...message, budgets: JSON.stringify(kept) }, caps };
  });
  const { senderId, receiverId } = message;
  if (!message.inLane || senderId === null) {
    yield await resendCall(caller, message, {
      ...options,
      budgets: [...budgetsOf(message), ...caps],
    });
    return;
  }

  const lane = { sender: memberById(store, senderId), receiver: memberById(store, receiverId) };
  // Mail that arrives meanwhile could keep this going for ever.
  const lastId = queuedInLane(store, senderId, receiverId).at(-1)?.id ?? message.id;
  let next = firstInLane(store, senderId, receiverId);
  let isMessageDelivered = false;
  do {
    const spent = budgetError(store, caps);
    if (spent) throw spent;
    // On a message of each batch, the caps cover its turn and all that follows from it.
    if (next) setBudgets(store, next.id, [...new Set([...budgetsOf(next), ...caps])]);
    const result = await deliverLane(caller, lane, options).catch((thrown) => {
      // The message has gone, and whoever took the receiver in between is no reason to fail.
      if (!isMessageDelivered || asError(thrown).kind !== "busy") throw thrown;
    });
    if (!result) return;
    isMessageDelivered = result.messageId >= message.id;
    yield result;
    next = firstInLane(store, senderId, receiverId);
  } while (next && next.id <= lastId);
}

/** Gives a message back if it waits in a lane or was lost, and otherwise says where it is. */
export function undelivered(store: Store, message: MessageRow): MessageRow {
  const { id, state } = message;
  const name = messageName(id);
  if (state === "in_flight") {
    throw new LmctlError("busy", `${name} is being delivered, so its receiver is busy`, {
      hint: `\`lmctl mail read ${name} --wait\` gets the reply, and \`lmctl stop\` ends the turn`,
    });
  }
  if (message.inLane && (state === "queued" || state === "failed")) return message;
  if (lostCalls(store).some((call) => call.id === id)) return message;
  throw new LmctlError("invalid", `${name} is not waiting in a lane: it is ${state}`, {
    hint: `\`lmctl mail history ${name}\` shows what happened`,
  });
}

/** If it can't start this time either, it is lost as before. */
async function resendCall(
  caller: Caller,
  { id, senderId, receiverId }: MessageRow,
  options: DeliveryOptions & { budgets: number[] },
): Promise<WorkResult> {
  const { store } = caller.runtime;
  const onBehalfOf = senderId === null ? undefined : memberById(store, senderId);
  try {
    const { checks, ...kept } = await keptOptions(store, id);
    return await runWork({ ...caller, onBehalfOf }, memberById(store, receiverId), {
      kind: "chat",
      waitMs: options.waitMs,
      checks,
      whileWaiting: () => refuseWithdrawn(store, id),
      request: () => ({ ...kept, ...options, messageId: id }),
    });
  } catch (thrown) {
    failWaitingMessage(store, id, asError(thrown));
    throw thrown;
  } finally {
    removeUnusedAttachments(store);
  }
}
