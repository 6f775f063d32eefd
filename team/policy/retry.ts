/** When a failed turn is tried again. Chats, the relay and flows differ only in their rules. */
import { type ErrorKind, LmctlError } from "../error.ts";

/** How patient a caller is. By default nothing is tried again. */
export interface RetryRules {
  /** How often to try again after a failure that is no usage limit. */
  retries?: number;
  /** The kinds of failure that `retries` covers. Default: all. */
  kinds?: readonly ErrorKind[];
  /** The last moment at which a usage limit may lift and still be waited for. */
  waitUntil?: number;
  /** For a limit with no reset time: the first pause, and the most that all pauses may add up to. */
  probe?: { firstMs: number; totalMs: number };
}

/** What the earlier tries of the same work came to. */
export interface RetryHistory {
  failures: number;
  /** How many pauses were made for a limit with no reset time, and their sum. */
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
const LEAST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 5 * 60_000;

/** Gives the next try, or undefined to give up. */
export function nextTry(
  failure: Pick<LmctlError, "kind" | "resetAt">,
  history: RetryHistory,
  { now, ...rules }: RetryRules & { now: number },
): Retry | undefined {
  const { retries = 0, kinds, waitUntil = 0, probe } = rules;
  const { kind, resetAt } = failure;
  if (kind !== "upstream_throttled") {
    const failures = history.failures + 1;
    if (failures > retries || kinds?.includes(kind) === false) return undefined;
    return { at: now + LEAST_PAUSE_MS * failures, history: { ...history, failures } };
  }
  if (Math.max(resetAt ?? 0, now) >= waitUntil) return undefined;
  if (resetAt !== undefined && resetAt > now) {
    return { at: Math.max(resetAt, now + LEAST_PAUSE_MS), history };
  }
  // A reset time that has just passed is likely to be nearly right.
  const firstMs = resetAt === undefined ? probe?.firstMs : LEAST_PAUSE_MS;
  if (firstMs === undefined) return undefined;
  const pauseMs = Math.min(firstMs * 2 ** history.probes, LONGEST_PAUSE_MS);
  const probedMs = history.probedMs + pauseMs;
  if (probedMs > (probe?.totalMs ?? Infinity)) return undefined;
  return { at: now + pauseMs, history: { ...history, probes: history.probes + 1, probedMs } };
}
