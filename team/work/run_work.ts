import { claimMember } from "../claim/mod.ts";
import { asError, LmctlError } from "../error.ts";
import { notify } from "../notify/mod.ts";
import { nextTry, NO_TRIES, type Retry } from "../policy/mod.ts";
import { type Caller, isOperator } from "../runtime/mod.ts";
import type { MemberRef } from "../store/mod.ts";
import { isoTime, localDay, sleep } from "../time.ts";
import { Rounds } from "./rounds.ts";
import type { WorkRequest, WorkResult } from "./work_request.ts";

/** A limit that lifts sooner than this isn't worth a notification. */
const LONG_LIMIT_MS = 10 * 60_000;

/**
 * Holds a member and runs rounds of turn, check and review until its work passes. After a failure
 * it frees the member, and goes on later if the retry policy says so.
 */
export function runWork(caller: Caller, member: MemberRef, work: WorkRequest): Promise<WorkResult> {
  const given = isOperator(caller) && work.checks !== "none" ? work.checks?.commands : undefined;
  const withChecks = given ? { ...caller, givenChecks: given } : caller;
  return caller.runtime.track(tryUntilDone(withChecks, member, work));
}

async function tryUntilDone(
  caller: Caller,
  member: MemberRef,
  work: WorkRequest,
): Promise<WorkResult> {
  const waitUntil = Date.now() + (work.waitMs ?? 0);
  using rounds = new Rounds(work, runWork);
  for (let history = NO_TRIES;;) {
    let retry: Retry | undefined;
    const willRetry = (error: LmctlError): boolean => {
      const rules = { ...work.retry, now: Date.now() };
      retry = caller.signal.aborted ? undefined : nextTry(error, history, rules);
      // After a limit the same message goes again. After another failure the caller asks anew.
      return retry !== undefined && error.kind === "upstream_throttled";
    };
    const holdAndRun = async (): Promise<WorkResult> => {
      const waitMs = work.waitMs && Math.max(1, waitUntil - Date.now());
      using claim = await claimMember(caller, member, { ...work, waitMs });
      return await rounds.run(claim, willRetry);
    };

    const end = await holdAndRun().catch(asError);
    if (!(end instanceof LmctlError && retry && end.kind === "upstream_throttled")) {
      rounds.release();
    }
    work.tried?.();
    if (!(end instanceof LmctlError)) return end;
    tellOperator(caller, { member, error: end, until: retry?.at });
    if (!retry) throw end;
    work.pausing?.(end, retry.at);
    history = retry.history;
    await sleep(retry.at - Date.now(), caller.signal).catch((thrown) => rounds.abandon(thrown));
    await work.resuming?.();
  }
}

function tellOperator(
  caller: Caller,
  { member, error, until = 0 }: { member: MemberRef; error: LmctlError; until?: number },
): void {
  const about = { text: error.message, team: member.team, member: member.alias };
  if (error.kind === "budget_exceeded") {
    notify(caller, { event: "cap", ...about }, localDay(Date.now()) + error.message.split(":")[0]);
  }
  const resetAt = error.resetAt ?? until;
  if (error.kind === "upstream_throttled" && resetAt - Date.now() >= LONG_LIMIT_MS) {
    notify(caller, { event: "limit", ...about, resetAt: isoTime(resetAt) }, `limit ${resetAt}`);
  }
}
