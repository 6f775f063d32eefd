import { asError, type ErrorKind, LmctlError } from "../../team/error.ts";
import type { Channel } from "./channel.ts";
import { labelled } from "./text.ts";

/** The kinds that are about a request or lmctl itself, and not a turn. `--json` gives them no `errorKind`. */
const NO_TURN: readonly ErrorKind[] = ["usage", "invalid", "storage", "bug"];

/** Shows a failure with its next step. Only a fault of lmctl's own gets a stack trace. */
export function printError(channel: Channel, thrown: unknown): void {
  const { message, hint } = asError(thrown);
  channel.err(labelled("error", message));
  if (hint) channel.err(labelled("hint", hint));
}

/** A failure as a line of `--json` output. */
export function errorJson(error: LmctlError): Record<string, unknown> {
  const { kind, explanation: message, resetAt, cause, details } = error;
  if (kind === "busy") return { status: "busy", message, ...details };
  return {
    status: "error",
    errorKind: NO_TURN.includes(kind) ? null : kind,
    ...cause && { cause },
    message,
    ...resetAt === undefined ? {} : { resetAt: new Date(resetAt).toISOString() },
    ...details,
  };
}

export function exitCodeOf(thrown: unknown): number {
  return thrown instanceof LmctlError && thrown.kind === "usage" ? 2 : 1;
}
