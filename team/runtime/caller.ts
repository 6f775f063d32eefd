import type { Grant } from "../policy/mod.ts";
import { type MemberRef, membersOfSession, type TurnEvent } from "../store/mod.ts";
import type { Runtime } from "./runtime.ts";

/** Who asks for something: an operator, a member inside its turn, or the relay for a member. */
export interface Caller {
  runtime: Runtime;
  /** Where relative paths start. */
  cwd: string;
  /** Aborts when this caller's calls are to be cancelled. */
  signal: AbortSignal;
  turn?: RunningTurn;
  /** The member whose queued mail is being delivered. */
  onBehalfOf?: MemberRef;
}

/** A turn that this process runs, as the calls that it makes see it. */
export interface RunningTurn {
  readonly id: number;
  readonly member: MemberRef;
  readonly parent?: RunningTurn;
  readonly startedAt: number;
  readonly ended: boolean;
  readonly grant: Grant;
  readonly payer: Payer;
  /** They also bind the calls that it makes. */
  readonly limits: TimeLimits;
  /** How many queued messages led to this turn. */
  readonly hops: number;
  readonly budgets: readonly number[];
  readonly op?: FlowOp;
  /** Hears of this turn and of all those below it. */
  readonly watch: Watcher;
}

/** The step of a flow that a turn runs. */
export interface FlowOp {
  id: string;
  agent: string;
  /** The id of the flow's inbox, if it has one. */
  inbox?: string;
}

/** Something that a turn did. */
export type Activity = Omit<TurnEvent, "at"> | { type: "start" | "end"; text?: undefined };

export type Watcher = (turn: RunningTurn, activity: Activity) => void;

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

/** The turns that led to a call, outermost first. Some may have ended. */
export function callChain(caller: { turn?: RunningTurn }): RunningTurn[] {
  return caller.turn ? [...callChain({ turn: caller.turn.parent }), caller.turn] : [];
}

/** The member whose day a turn is charged to. */
export interface Payer {
  id: number;
  alias: string;
  budget?: number;
}

export interface TimeLimits {
  /** For the whole turn. */
  timeoutMs?: number;
  /** For a silence. Waiting for a teammate isn't one. */
  idleTimeoutMs?: number;
}
