/** When a failed turn is tried again. Chats, the relay, flows and tasks differ only in their rules. */
import type { FailureCause } from "../../../providers/contract.ts";
import { type ErrorKind, LmctlError } from "../../error.ts";

/** How patient a caller is. By default nothing is tried again. */
export interface RetryRules {
  /** How often to try again after a failure that is no limit. */
  retries?: number;
  /** The kinds of failure that `retries` covers. Default: all but lmctl's own bugs. */
  kinds?: readonly ErrorKind[];
  /** Until when a usage limit or an overload is waited out. */
  waitUntil?: number;
  /**
   * For a failure with no reset time: the first pause, and the most that all pauses may add up to.
   * Without this, a provider that gave no cause either isn't waited for.
   */
  probe?: { firstMs: number; totalMs: number };
}

/** What the earlier tries of the same work came to. */
export interface RetryHistory {
  failures: number;
  /** How many pauses were made with no reset time to go by, and their sum. */
  probes: number;
  probedMs: number;
}

/** The next try, and the history to bring to its failure. */
export interface Retry {
  at: number;
  history: RetryHistory;
}

export const NO_TRIES: RetryHistory = { failures: 0, probes: 0, probedMs: 0 };

/** No try follows another sooner than this, whatever reset time the provider gave. */
export const LEAST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 5 * 60_000;
/** How a limit that names no reset time is waited for. */
export const DEFAULT_PROBE = { firstMs: LEAST_PAUSE_MS, totalMs: 8 * 3_600_000 };
/** Trying again changes none of these. */
const HOPELESS: readonly (FailureCause | undefined)[] = ["billing", "context_full", "cli_too_old"];

/** Gives the next try, or undefined to give up. `jitter` is a random number from 0 to 1. */
export function nextTry(
  failure: Pick<LmctlError, "kind" | "cause" | "resetAt" | "vague">,
  history: RetryHistory,
  { now, jitter = 0, ...rules }: RetryRules & { now: number; jitter?: number },
): Retry | undefined {
  const { retries = 0, kinds, waitUntil = 0, probe } = rules;
  const { kind, cause } = failure;
  const overloaded = cause === "overloaded";
  if (kind === "bug" || kind === "no_sandbox" || HOPELESS.includes(cause)) return undefined;
  if (kind !== "upstream_throttled" && !overloaded) {
    const failures = history.failures + 1;
    if (failures > retries || kinds?.includes(kind) === false) return undefined;
    return { at: now + LEAST_PAUSE_MS * failures, history: { ...history, failures } };
  }

  // An overload passes long before any quota resets.
  const resetAt = overloaded ? undefined : failure.resetAt;
  if (Math.max(resetAt ?? 0, now) >= waitUntil) return undefined;
  if (resetAt !== undefined && resetAt > now) {
    return { at: Math.max(resetAt, now + LEAST_PAUSE_MS), history };
  }
  if (!probe && failure.vague && resetAt === undefined) return undefined;
  const { firstMs, totalMs } = probe ?? DEFAULT_PROBE;
  // A reset time that has just passed is likely to be nearly right.
  const steady = growingPause(history.probes, resetAt === undefined ? firstMs : LEAST_PAUSE_MS);
  const pauseMs = overloaded ? Math.round(steady * (1 + jitter)) : steady;
  const probedMs = history.probedMs + pauseMs;
  if (probedMs > totalMs) return undefined;
  const at = Math.min(now + pauseMs, waitUntil);
  return { at, history: { ...history, probes: history.probes + 1, probedMs } };
}

/** The pause after so many earlier ones. */
export function growingPause(earlier: number, firstMs: number = LEAST_PAUSE_MS): number {
  return Math.min(firstMs * 2 ** earlier, LONGEST_PAUSE_MS);
}
