import type { FailureCause, FailureKind } from "../../../providers/contract.ts";
import { FAILURE_KINDS } from "../../../providers/events.ts";
import { asError, WORK_FAILURES } from "../../error.ts";
import {
  type Activity,
  type Ask,
  callChain,
  type RunningTurn,
} from "../../programs/runtime/mod.ts";

/** A request or a turn that failed. The message says what to do next. */
export interface Failure {
  status: "error" | "busy";
  /** It is undefined if no turn failed: the member is busy, or the request was wrong. */
  errorKind?:
    | FailureKind
    | "check_failed"
    | "review_rejected"
    | "merge_conflict"
    | "schema_mismatch"
    | "gave_up";
  /** What lies behind the failure, if the provider tells. */
  cause?: FailureCause;
  message: string;
}

/** A turn that the provider finished. What the provider doesn't tell is undefined. */
export interface Reply {
  status: "ok";
  /** `lmctl mail read` takes this id. */
  messageId: string;
  replyText: string;
  model?: string;
  usage: { inputTokens?: number; outputTokens?: number; costUsd?: number; costEstimated: boolean };
  /** The tool calls that the provider refused. */
  denied: string[];
  /** The reply as data, if a `schema` was given. It meets that schema. */
  replyJson?: unknown;
  /** What all the work cost, with its rounds, its reviews and the calls to teammates. */
  totalCostUsd?: number;
  /** How many rounds the work took to pass, if it was checked. */
  rounds?: number;
}

/** What `chat` comes to. Only a member's own call can be `enqueued`. */
export type ChatResult = Reply | { status: "enqueued"; messageId: string } | Failure;

/** Something that a member did. Later releases may add types, so ignore those that you don't know. */
export type TurnEvent =
  & {
    /** The alias of the member whose turn it is. */
    member: string;
    /** 0 for the member that was sent the message, 1 for a teammate that it called, and so on. */
    depth: number;
  }
  & (
    /** A turn began or ended. */
    | { type: "start" | "end" }
    /** A `delta` is a fragment of a `text`, or of the reply, that is still to come. */
    | { type: "delta" | "text" | "tool" | "denied" | "retry" | "notice" | "steered"; text: string }
    /** A command ended. `text` is the end of its output. */
    | { type: "tool_result"; text: string; exitCode?: number }
    /** A request was made, or the member stopped waiting for it. */
    | { type: "asked" | "ask_closed"; text: string; ask: Ask }
  );

/** A turn's activity, as a script sees it. `base` is the turn that the script runs in, if any. */
export function eventOf(turn: RunningTurn, activity: Activity, base?: RunningTurn): TurnEvent {
  const depth = callChain({ turn }).length - callChain({ turn: base }).length - 1;
  const who = { member: turn.member.alias, depth };
  if ("ask" in activity) {
    return { ...who, type: activity.type, text: activity.text, ask: activity.ask };
  }
  if (activity.text === undefined) return { ...who, type: activity.type };
  const { text } = activity;
  if (activity.type !== "tool_result") return { ...who, type: activity.type, text };
  return { ...who, type: activity.type, text, exitCode: activity.exitCode };
}

/** Anything that was thrown, as a result. */
export function failureOf(thrown: unknown): Failure {
  const { kind, cause, explanation: message } = asError(thrown);
  const errorKind = [...FAILURE_KINDS, ...WORK_FAILURES].find((each) => each === kind);
  return { status: kind === "busy" ? "busy" : "error", errorKind, ...cause && { cause }, message };
}
