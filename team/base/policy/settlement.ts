/** What becomes of a message when the turn that carried it ends. */
import { isWorkFailure, LmctlError } from "../../error.ts";
import type { MessageRow, Settlement } from "../store/mod.ts";
import { LEAST_PAUSE_MS, nextTry, NO_TRIES, type RetryRules } from "./retry.ts";

/** How a turn ended, as far as its messages are concerned. */
export interface TurnEnd {
  reply?: string;
  error?: LmctlError;
  /** What cut the turn off, if it was neither the provider nor a crash. */
  cutOffBy?: "stop" | "shutdown";
  /** Whether the same work is about to be tried again, after a limit or by a stand-in. */
  retried?: boolean;
}

const LANE_RULES: RetryRules = {
  retries: 2,
  waitUntil: Infinity,
  probe: { firstMs: 60_000, totalMs: Infinity },
};

/** A direct message shares its turn's fate. One from a lane may be queued again. */
export function settlementOf(
  { inLane, attempts }: Pick<MessageRow, "inLane" | "attempts">,
  { error, cutOffBy, retried }: TurnEnd,
  now: number,
): Settlement {
  if (!error) return { state: "delivered" };
  // Delivering a stopped message again would undo the stop.
  if (!inLane || cutOffBy === "stop") return { state: "failed", error };
  // Work that didn't pass has had all its rounds.
  if (isWorkFailure(error.kind)) return { state: "failed", error };
  const failures = attempts - 1;
  if (cutOffBy === "shutdown") return { state: "queued", error, attempts: failures };
  if (retried) {
    return { state: "queued", error, attempts: failures, notBefore: now + LEAST_PAUSE_MS };
  }
  const retry = nextTry(error, { ...NO_TRIES, failures }, { ...LANE_RULES, now });
  if (!retry) return { state: "failed", error };
  return { state: "queued", error, attempts: retry.history.failures, notBefore: retry.at };
}
