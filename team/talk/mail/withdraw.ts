import { awaitsTurn } from "../../turn/messages/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { type MessageRow, saveAck, settleMessage, Store } from "../../base/store/mod.ts";
import { removeUnusedAttachments } from "./attach.ts";
import { undelivered } from "./deliver.ts";
import { findMessage } from "./read.ts";

/** Takes back a message that is queued, waiting or failed. It stays in the history. */
export function cancelMessage(caller: Caller, name: string): number {
  const { store } = caller.runtime;
  const id = store.transaction(() => withdraw(store, findMessage(caller, name), "cancelled"));
  removeUnusedAttachments(store);
  return id;
}

/** Notes that a message has been dealt with. If it hasn't been delivered, it now never will be. */
export function ackMessage(caller: Caller, name: string, note?: string): number {
  const { store } = caller.runtime;
  return store.transaction(() => {
    const message = findMessage(caller, name);
    const { id, state, receiverId } = message;
    // A member may acknowledge the message that its own turn is working on.
    const isInHand = state === "in_flight" && caller.turn?.member.id === receiverId &&
      !awaitsTurn(store, message);
    if (state !== "delivered" && state !== "acked" && !isInHand) withdraw(store, message, "acked");
    saveAck(store, id, note);
    return id;
  });
}

function withdraw(store: Store, message: MessageRow, state: "acked" | "cancelled"): number {
  const { id } = awaitsTurn(store, message) ? message : undelivered(store, message);
  settleMessage(store, id, { state });
  return id;
}
