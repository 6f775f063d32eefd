import { noteUse } from "../../members/access/mod.ts";
import { budgetError, budgetsFor, type Caps } from "../../turn/budget/mod.ts";
import { isUpTheChain } from "../../turn/claim/mod.ts";
import { asError, LmctlError } from "../../error.ts";
import { addToLane, failWaitingMessage, refuseWithdrawn } from "../../turn/messages/mod.ts";
import { notify } from "../../programs/notify/mod.ts";
import type { AskedChecks } from "../../base/policy/mod.ts";
import {
  type Caller,
  isOperator,
  senderOf,
  textFrom,
  type TimeLimits,
  type Watcher,
} from "../../programs/runtime/mod.ts";
import { addMessage } from "../../base/store/mod.ts";
import { resolveAddress, type TeamMember } from "../../members/teamfile/mod.ts";
import type { TurnRequest } from "../../turn/mod.ts";
import { askedChecks, type CheckOptions, runWork, type WorkResult } from "../../work/mod.ts";
import { keepOptions } from "./kept_options.ts";
import { checkText } from "./size_limit.ts";

export interface ChatRequest
  extends TimeLimits, Caps, CheckOptions, Pick<TurnRequest, "images" | "readable" | "schema"> {
  /** `FILE:ALIAS`, or a bare alias. */
  address: string;
  text: string;
  /** How long to wait for a busy member, or for a usage limit to lift. */
  waitMs?: number;
  /** Budgets that the call shares with others, in place of the caller's and its own caps. */
  budgets?: readonly number[];
  /** Whether the operator isn't watching, and so is to be notified of the end. */
  unattended?: boolean;
  /** Aborts when the caller stops listening. The message goes on. */
  gone?: AbortSignal;
  /** Called when the message is stored but has to wait, with the reason. */
  waiting?(messageId: number, reason: LmctlError): void;
  /** Called when its turn is about to start. */
  accepted?(messageId: number): void;
  watch?: Watcher;
}

export type ChatResult =
  | { status: "ok" } & WorkResult
  | { status: "enqueued"; messageId: number };

/** Gets one message to one member: now, after a wait, or by way of its lane. */
export async function chat(caller: Caller, asked: ChatRequest): Promise<ChatResult> {
  checkText(asked.text);
  await caller.runtime.liveSettings.refresh();
  const request = { ...asked, text: textFrom(caller, asked.text) };
  const { team, member } = resolveAddress(caller, request.address);
  const budgets = request.budgets ?? budgetsFor(caller, request);
  const sender = senderOf(caller);
  const checks = askedChecks(caller, team.path, request);
  const { check, review, protect, schema, images = [], readable = [] } = request;
  // A lane keeps only the text, so a call with checks, files or a schema of its own is never queued.
  const mayQueue = caller.runtime.settings.mailboxQueueEnabled && sender !== undefined &&
    sender.id !== member.id &&
    ![check, review, protect, schema, ...images, ...readable].some(Boolean);
  if (!(mayQueue && isUpTheChain(caller, member))) {
    try {
      return { status: "ok", ...await send(caller, member, { ...request, budgets, checks }) };
    } catch (thrown) {
      if (!mayQueue || request.waitMs || asError(thrown).kind !== "busy") throw thrown;
    }
  }

  const refusal = budgetError(caller.runtime.store, budgets);
  if (refusal) throw refusal;
  noteUse(caller, team);
  const { id, parked } = addToLane(caller.runtime, {
    senderId: sender.id,
    receiverId: member.id,
    text: request.text,
    hops: (caller.turn?.hops ?? 0) + 1,
    budgets,
  });
  if (parked) throw parked;
  return { status: "enqueued", messageId: id };
}

async function send(
  caller: Caller,
  member: TeamMember,
  request: ChatRequest & { budgets: readonly number[]; checks: AskedChecks },
): Promise<WorkResult> {
  const { store, liveness: { owner } } = caller.runtime;
  const { text, budgets, gone, waitMs = 0 } = request;
  const senderId = senderOf(caller)?.id;
  const hops = caller.turn?.hops ?? 0;
  let messageId: number | undefined;
  const waiting = (reason: LmctlError): number => {
    messageId = store.transaction(() => {
      const message = { senderId, receiverId: member.id, text, hops, budgets, owner };
      const id = messageId ?? addMessage(store, message).id;
      keepOptions(store, id, request);
      return id;
    });
    request.waiting?.(messageId, reason);
    return messageId;
  };
  // A caller that watches is told of this wait by the turn. One that detaches needs the message's id.
  const waitingForCaps = request.unattended ? waiting : undefined;
  const accepted = (id: number): void => {
    // After a usage limit it goes again, and can be lost before it does.
    if (messageId === undefined) store.attempt(() => keepOptions(store, id, request));
    request.accepted?.(messageId = id);
  };

  const tell = (text: string, ok: boolean): void => {
    if (!request.unattended || !isOperator(caller)) return;
    notify(caller, { event: "finished", text, team: member.team, member: member.alias, ok });
  };

  try {
    const result = await runWork(caller, member, {
      kind: "chat",
      waitMs,
      gone,
      checks: request.checks,
      waiting,
      listen: (event) => event.type === "paused" && waiting(event.failure),
      whileWaiting: () => messageId && refuseWithdrawn(store, messageId),
      retry: { waitUntil: waitMs && Date.now() + waitMs },
      request: () => ({ ...request, messageId, accepted, waitingForCaps }),
    });
    tell(`${member.alias} has replied`, true);
    return result;
  } catch (thrown) {
    tell(asError(thrown).message.split("\n")[0], false);
    if (messageId !== undefined) failWaitingMessage(store, messageId, asError(thrown));
    throw thrown;
  }
}
