/** Sorts what CLIs and APIs say about an error into lmctl's kinds and causes of failure. */
import type {
  Exit,
  Failure,
  FailureCause,
  FailureClues,
  FailureKind,
  ProviderEvent,
} from "../contract.ts";
import { CAUSE_WORDS, DECISIVE_WORDS, KIND_WORDS, MODEL_ONLY_WORDS } from "./failure_words.ts";
import { resetTime } from "./reset_time.ts";

/** How a turn ends that was asked to stop. */
export const INTERRUPTED: Failure = {
  type: "failure",
  kind: "interrupted",
  message: "the turn was interrupted",
};

/** The failure event for an error message, with its cause, and the reset time of a usage limit. */
export function failure(message: string, clues: FailureClues = {}): Failure {
  const kind = clues.kind ?? classify(message, clues.status);
  const resetAt = kind === "upstream_throttled" ? clues.resetAt ?? resetTime(message) : undefined;
  const cause = clues.cause ?? causeOf(message, { kind, status: clues.status, resetAt });
  const modelOnly = cause === "usage_limit" && (clues.modelOnly ?? MODEL_ONLY_WORDS.test(message));
  return {
    type: "failure",
    kind,
    message,
    ...cause && { cause },
    ...resetAt !== undefined && cause !== "billing" && { resetAt },
    ...modelOnly && { modelOnly },
    ...clues.messageKept && { messageKept: true },
  };
}

/**
 * Marks a turn's ending if the API turned its request down. It is only for a CLI that a real run
 * has shown to keep the message in its session then.
 */
export function withMessageKept<Ending extends ProviderEvent>(ending: Ending): Ending {
  const isThrottled = ending.type === "failure" && ending.kind === "upstream_throttled";
  return isThrottled ? { ...ending, messageKept: true } : ending;
}

/** The failure of a program that ended without saying how its turn went. */
export function exitFailure(command: string, exit: Exit): Failure {
  if (exit.endedFor) return failure(exit.endedFor, { kind: "provider_error" });
  const ending = `${command} exited with code ${exit.code} before it finished the turn`;
  return failure(exit.stderr.trim() ? `${ending}: ${exit.stderr.trim()}` : ending);
}

/** The kind of an error, by its HTTP status (given, or quoted in the text) and then by its words. */
export function classify(message: string, status?: number): FailureKind {
  return DECISIVE_WORDS.find(([, , words]) => words.test(message))?.[0] ??
    BY_STATUS[status ?? quotedStatus(message)] ??
    KIND_WORDS.find(([, words]) => words.test(message))?.[0] ?? "provider_error";
}

/** 403 is left to the words: it is also how a region, a proxy or one model is refused. */
const BY_STATUS: Partial<Record<number, FailureKind>> = {
  401: "auth_required",
  402: "upstream_throttled",
  404: "model_unavailable",
  429: "upstream_throttled",
  503: "upstream_throttled",
  529: "upstream_throttled",
};

function causeOf(message: string, clues: FailureClues): FailureCause | undefined {
  const { kind, resetAt, status = quotedStatus(message) } = clues;
  const decisive = DECISIVE_WORDS.find(([, , words]) => words.test(message))?.[1];
  if (decisive) return decisive;
  const said = CAUSE_WORDS.find(([of, , words]) => of === kind && words.test(message))?.[1];
  if (kind !== "upstream_throttled") return said;
  if (status === 503 || status === 529) return "overloaded";
  const cause = said ?? (status === 402 ? "billing" : "usage_limit");
  // A plan's allowance comes back by itself, even if the message also offers more for money.
  return cause === "billing" && resetAt !== undefined ? "usage_limit" : cause;
}

/** A bare number may be a port, a line or a count, so it needs a label or the first place. */
function quotedStatus(message: string): number {
  const quoted = /(?:^|\b(?:status|statusCode|code|error|HTTP)["':= ]{1,4})([45]\d\d)\b/i;
  return Number(quoted.exec(message)?.[1]);
}
