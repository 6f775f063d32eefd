/** What led to each message, and whether its receiver has seen it. */
import { LmctlError } from "../../error.ts";
import { currentMessage } from "../../turn/messages/mod.ts";
import { type Caller, senderOf } from "../../programs/runtime/mod.ts";
import {
  anySessionHasMessage,
  deliveriesOf,
  eventsOfTurn,
  sentMessages,
  setHandling,
  turnById,
} from "../../base/store/mod.ts";
import { resolveAddress } from "../../members/teamfile/mod.ts";
import { type MessageSummary, summarize } from "./list.ts";
import { findMessage } from "./read.ts";

/** A message, and those that it led to. */
export interface MessageTree {
  message: MessageSummary;
  children: MessageTree[];
}

/**
 * The latest messages as trees, oldest first. A message whose cause isn't among them is a root.
 * With `root`, the trees begin at the messages that this member sent or got.
 */
export function messageTrees(
  caller: Caller,
  { root, ...among }: { root?: string; since?: number; limit: number },
): MessageTree[] {
  const { store } = caller.runtime;
  const rootId = root === undefined ? undefined : resolveAddress(caller, root).member.id;
  const trees = new Map<number | null, MessageTree>();
  const roots: MessageTree[] = [];
  for (const row of sentMessages(store, among).reverse()) {
    const parent = trees.get(row.replyTo ?? row.causedBy);
    if (!parent && rootId !== undefined && ![row.senderId, row.receiverId].includes(rootId)) {
      continue;
    }
    const tree = { message: summarize(store, currentMessage(store, row)), children: [] };
    trees.set(row.id, tree);
    (parent?.children ?? roots).push(tree);
  }
  return roots;
}

/** Makes a message the cause of what the calling member sends next. */
export function handleMessage(caller: Caller, name: string): MessageSummary {
  const { store } = caller.runtime;
  const message = findMessage(caller, name);
  const member = senderOf(caller);
  if (!member) {
    throw new LmctlError("invalid", "Only a member can say that it handles a message", {
      hint: "run it inside a turn, or set LMCTL_SELF_SESSIONID to a member's session id",
    });
  }
  setHandling(store, member.id, message.id);
  return summarize(store, message);
}

/** Whether the receiver's model is known to have got a message. That doesn't mean it answered. */
export function wasSeen({ runtime: { store } }: Caller, id: number): boolean {
  return anySessionHasMessage(store, id) ||
    deliveriesOf(store, id).some((turnId) =>
      turnById(store, turnId)?.state === "ok" ||
      eventsOfTurn(store, turnId).some(({ type }) => type === "text" || type === "tool")
    );
}
