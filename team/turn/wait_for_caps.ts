import { TURN_KINDS } from "../turn_kinds.ts";
import { capStillInUse, countKilledTurns, type PlannedTurn, reserve } from "./budget/mod.ts";
import { LmctlError } from "../error.ts";
import { refuseWithdrawn } from "./messages/mod.ts";
import { budgetsOf, messageById, queuedInLane, watchStore } from "../base/store/mod.ts";
import { formatDuration } from "../time.ts";
import { ActiveTurn } from "./active_turn.ts";
import type { PreparedTurn, TurnRequest } from "./request.ts";
import { startWatchdog } from "./watchdog.ts";

/**
 * Waits until the turn fits under its caps beside those that run, or until those have ended. It gives
 * the id of the turn's message, if its caller stored that for the wait.
 */
export async function waitForCaps(
  prepared: PreparedTurn,
  request: TurnRequest,
): Promise<number | undefined> {
  const { claim, claim: { caller: { runtime }, member, kind }, grant, payer } = prepared;
  if (!TURN_KINDS[kind].paid) return;
  const budgets = budgetsOfTurn(prepared, request);
  const planned = plannedTurn(prepared, request, budgets);
  await countKilledTurns(runtime);
  const cap = reserve(runtime, planned);
  if (!cap) return;

  // The wait is watched as a turn is, so that its caller and `tail` show it and `stop` ends it.
  const { watch, op } = request;
  // An op or a task mustn't fail because its run has many before it.
  const timeoutMs = TURN_KINDS[kind].awaitedBySender ? Infinity : request.timeoutMs ?? Infinity;
  const terms = { grant, payer, budgets, watch, op, hops: 0, idleTimeoutMs: Infinity };
  using wait = new ActiveTurn(claim, terms);
  using _watchdog = startWatchdog(wait);
  const toShow = `to show how much of ${cap.name} they leave`;
  const why = `for running turns ${toShow}`;
  const reason = new LmctlError("busy", `running turns have yet ${toShow}`);
  const messageId = request.waitingForCaps?.(reason);
  wait.report({ type: "notice", text: `${member.alias} is waiting ${why}`, isRoutine: true });
  wait.saveEvents();
  for await (const _ of watchStore(runtime.store, wait.signal)) {
    if (messageId !== undefined) refuseWithdrawn(runtime.store, messageId);
    await countKilledTurns(runtime);
    if (!reserve(runtime, planned)) return messageId;
    if (Date.now() - wait.startedAt >= timeoutMs) {
      const message = `${member.alias} waited ${formatDuration(timeoutMs)} ${why}`;
      throw new LmctlError("timeout", message, { hint: "send it again, with a longer --timeout" });
    }
  }
}

/** Waits for the turns that a cap has stopped together with this one, which has ended. */
export async function waitForFinalSum(
  prepared: PreparedTurn,
  budgets: readonly number[],
): Promise<void> {
  const { runtime, signal, turn } = prepared.claim.caller;
  const planned = plannedTurn(prepared, {}, budgets);
  for await (const _ of watchStore(runtime.store, signal)) {
    if (!capStillInUse(runtime, planned, turn?.id)) return;
  }
}

function plannedTurn(
  { claim: { turnId, kind, member }, payer }: PreparedTurn,
  { followUp }: TurnRequest,
  budgets: readonly number[],
): PlannedTurn {
  const continuesWork = kind === "verdict" || followUp !== undefined;
  return { turnId, kind, member, payer, budgets, continuesWork };
}

/** The budgets of the call, and those that its queued messages were sent under. */
function budgetsOfTurn({ claim }: PreparedTurn, request: TurnRequest): number[] {
  const { caller: { runtime: { store }, turn }, sender, member } = claim;
  const own = request.messageId === undefined ? undefined : messageById(store, request.messageId);
  const lane = sender ? queuedInLane(store, sender.id, member.id) : [];
  const messages = own ? [...lane, own] : lane;
  return [...new Set([...request.budgets ?? turn?.budgets ?? [], ...messages.flatMap(budgetsOf)])];
}
