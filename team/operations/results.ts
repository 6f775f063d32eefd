import type { FailureKind } from "../../providers/contract.ts";
import { FAILURE_KINDS } from "../../providers/events.ts";
import { LmctlError } from "../error.ts";

/** A request or a turn that failed. The message says what to do next. */
export interface Failure {
  status: "error" | "busy";
  /** Undefined if no turn failed: the member is busy, or the request was wrong. */
  errorKind?: FailureKind;
  message: string;
}

/** A turn that the provider finished. What the provider doesn't tell is undefined. */
export interface Reply {
  status: "ok";
  /** For `lmctl mail read`. */
  messageId: string;
  replyText: string;
  model?: string;
  usage: { inputTokens?: number; outputTokens?: number; costUsd?: number; costEstimated: boolean };
  /** The tool calls that the provider refused. */
  denied: string[];
}

/** Anything that was thrown, as a result. */
export function failureOf(thrown: unknown): Failure {
  const message = thrown instanceof LmctlError
    ? thrown.explanation
    : `lmctl hit a bug of its own: ${thrown instanceof Error ? thrown.stack : thrown}`;
  const kind = thrown instanceof LmctlError ? thrown.kind : undefined;
  const errorKind = FAILURE_KINDS.find((each) => each === kind);
  return { status: kind === "busy" ? "busy" : "error", errorKind, message };
}
