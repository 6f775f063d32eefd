/** Sorts what CLIs and APIs say about an error into lmctl's kinds of failure. */
import type { Exit, Failure, FailureClues, FailureKind } from "../contract.ts";
import { resetTime } from "./reset_time.ts";

export type { Failure };

/** How a turn ends that was asked to stop. */
export const INTERRUPTED: Failure = {
  type: "failure",
  kind: "interrupted",
  message: "the turn was interrupted",
};

/** The failure event for an error message, with the reset time if it is a usage limit. */
export function failure(message: string, clues: FailureClues = {}): Failure {
  const kind = clues.kind ?? classify(message, clues.status);
  const resetAt = kind === "upstream_throttled" ? clues.resetAt ?? resetTime(message) : undefined;
  return { type: "failure", kind, message, ...resetAt === undefined ? {} : { resetAt } };
}

/** The failure of a program that ended without saying how its turn went. */
export function exitFailure(command: string, exit: Exit): Failure {
  const ending = `${command} exited with code ${exit.code} before it finished the turn`;
  return failure(exit.stderr.trim() ? `${ending}: ${exit.stderr.trim()}` : ending);
}

/** The kind of an error, by its HTTP status (given, or quoted in the text) and then by its words. */
export function classify(message: string, status?: number): FailureKind {
  return BY_STATUS[status ?? Number(QUOTED_STATUS.exec(message)?.[1])] ??
    BY_WORDS.find(([, words]) => words.test(message))?.[0] ?? "provider_error";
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

/** A bare number may be a port, a line or a count, so it needs a label or the first place. */
const QUOTED_STATUS = /(?:^|\b(?:status|statusCode|code|error|HTTP)["':= ]{1,4})([45]\d\d)\b/i;

const BY_WORDS: [FailureKind, RegExp][] = [
  [
    "session_not_found",
    /\bno (saved |previous )?(conversation|rollout|session)s? found/i,
  ],
  ["session_not_found", /session not found|does not match any session/i],
  [
    "auth_required",
    /not (logged|signed) in|run \/login|(log|sign) in again|unauthori[sz]ed|unauthenticated/i,
  ],
  ["auth_required", /authentication[ _](failed|required|error)|token (has expired|.{0,9}revoked)/i],
  ["auth_required", /(invalid|incorrect|missing|no)[ _](x-)?api[ _-]key|api key (is )?not valid/i],
  ["upstream_throttled", /(rate|usage)[ _-]?limit|hit your .{0,30}limit|too many requests|quota/i],
  [
    "upstream_throttled",
    /overloaded|at capacity|resource.exhausted|credit balance|out of credits/i,
  ],
  [
    "model_unavailable",
    /model.?not.?found|(unknown|invalid|unsupported) model|issue with the selected model/i,
  ],
  ["model_unavailable", /\bmodel\b.{0,80}(does not exist|is not (supported|available|found))/i],
];
