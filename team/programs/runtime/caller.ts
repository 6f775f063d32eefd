import { type MemberRef, membersOfSession } from "../../base/store/mod.ts";
import type { RunningTurn } from "./running_turn.ts";
import type { Caller } from "./runtime.ts";

/** Whether a call comes from outside any turn. Only those can confirm a grant. */
export function isOperator(caller: Caller): boolean {
  return !caller.turn && !caller.onBehalfOf;
}

/** The member that a call comes from, if any. An operator can name one by its session id. */
export function senderOf(caller: Caller): MemberRef | undefined {
  if (!isOperator(caller)) return caller.onBehalfOf ?? caller.turn?.member;
  const sessionId = Deno.env.get("LMCTL_SELF_SESSIONID");
  return sessionId ? membersOfSession(caller.runtime.store, sessionId)[0] : undefined;
}

/** A text that a caller sends, as it may be stored and passed on: without its account's values. */
export function textFrom({ turn }: Caller, text: string): string {
  return turn?.redactMessage(text) ?? text;
}

/** The turns that led to a call, outermost first. Some may have ended. */
export function callChain(caller: { turn?: RunningTurn }): RunningTurn[] {
  return caller.turn ? [...callChain({ turn: caller.turn.parent }), caller.turn] : [];
}
