import { reserve } from "../budget/mod.ts";
import { LmctlError } from "../error.ts";
import { budgetsOf, messageById, queuedInLane, turnById, watchStore } from "../store/mod.ts";
import { formatDuration } from "../time.ts";
import type { PreparedTurn, TurnRequest } from "./request.ts";

/** Waits until the turn fits under its caps beside those that run, or until those have ended. */
export async function waitForRoom(prepared: PreparedTurn, request: TurnRequest): Promise<void> {
  const { claim: { caller, member, kind, turnId }, payer, stored, notices } = prepared;
  const { runtime, runtime: { store } } = caller;
  if (kind === "terminal") return;
  const model = stored?.model ?? member.line.model;
  const turn = { turnId, member, model, payer, budgets: budgetsOfTurn(prepared, request) };
  const cap = reserve(runtime, turn);
  if (!cap) return;

  const began = Date.now();
  const waited = (): string =>
    `${member.alias} waited ${formatDuration(Date.now() - began)} for running turns, ` +
    `which might have used up ${cap.name}`;
  for await (const _ of watchStore(store, caller.signal)) {
    if (turnById(store, turnId)?.stopRequested) {
      throw new LmctlError("interrupted", `${member.alias} was interrupted by \`lmctl stop\``);
    }
    if (!reserve(runtime, turn)) break;
    if (Date.now() - began >= (request.timeoutMs ?? Infinity)) {
      throw new LmctlError("timeout", waited(), { hint: "send it again, with a longer --timeout" });
    }
  }
  notices.push(waited());
}

/** The budgets of the call, and those that its queued messages were sent under. */
function budgetsOfTurn({ claim }: PreparedTurn, request: TurnRequest): number[] {
  const { caller: { runtime: { store }, turn }, sender, member } = claim;
  const own = request.messageId === undefined ? undefined : messageById(store, request.messageId);
  const lane = sender ? queuedInLane(store, sender.id, member.id) : [];
  const messages = own ? [...lane, own] : lane;
  return [...new Set([...request.budgets ?? turn?.budgets ?? [], ...messages.flatMap(budgetsOf)])];
}
