import { claimMember } from "../turn/claim/mod.ts";
import { asError, LmctlError } from "../error.ts";
import { notify } from "../programs/notify/mod.ts";
import { LEAST_PAUSE_MS } from "../base/policy/mod.ts";
import { type Caller, isOperator } from "../programs/runtime/mod.ts";
import type { MemberRef } from "../base/store/mod.ts";
import { isoTime, localDay, sleep } from "../time.ts";
import { Rounds } from "./rounds.ts";
import { StandIns } from "./stand_ins.ts";
import { Tries } from "./tries.ts";
import type { WorkRequest, WorkResult } from "./work_request.ts";

/** A limit that lifts sooner than this isn't worth a notification. */
const LONG_LIMIT_MS = 10 * 60_000;
const POLL_MS = 500;

/**
 * Holds a member and runs rounds of turn, check and review until its work passes. After a failure
 * it frees the member, and goes on at once with a stand-in, or later if the retry policy says so.
 */
export function runWork(caller: Caller, member: MemberRef, work: WorkRequest): Promise<WorkResult> {
  const given = isOperator(caller) && work.checks !== "none" ? work.checks?.commands : undefined;
  const waitUntil = Math.max(work.retry?.waitUntil ?? 0, caller.waitsUntil ?? 0);
  const inherited = {
    givenChecks: given ?? caller.givenChecks,
    waitsUntil: work.isQueued ? Infinity : waitUntil,
  };
  const patient = { ...work, retry: { ...work.retry, waitUntil } };
  return caller.runtime.track(tryUntilDone({ ...caller, ...inherited }, member, patient));
}

async function tryUntilDone(
  caller: Caller,
  member: MemberRef,
  work: WorkRequest,
): Promise<WorkResult> {
  const standIns = new StandIns(caller.runtime.store, (caller.waitsUntil ?? 0) > Date.now());
  const tries = new Tries(caller, work, standIns);
  using rounds = new Rounds(work, { runWork, standIns });
  // A try after the first waits for a busy member, as its message was accepted already.
  for (let waitMs = work.waitMs;; waitMs = Infinity) {
    const holdAndRun = async (): Promise<WorkResult> => {
      using claim = await claimMember(caller, member, { ...work, waitMs });
      return await rounds.run(claim, (error) => {
        const next = tries.after(error, claim);
        if (next?.sameRequest) return next.notice ? "other session" : "same session";
      });
    };
    const end = await holdAndRun().catch(asError);
    const next = end instanceof LmctlError ? tries.take() : undefined;
    if (!next?.sameRequest) rounds.release();
    work.tried?.();
    if (!(end instanceof LmctlError)) return end;

    const obstacle = next?.obstacle ?? tries.obstacle ?? end;
    if (next?.notice) rounds.notices.push(next.notice);
    else tellOperator(caller, { member, error: obstacle, until: next?.at });
    if (!next) throw obstacle.with(end.details);
    if (next.notice) continue;
    work.pausing?.(obstacle, next.at);
    await pause(caller, {
      work,
      standIns,
      until: next.at,
      isLimit: obstacle.cause === "usage_limit",
    })
      .catch((thrown) => rounds.abandon(thrown));
    await work.resuming?.();
  }
}

/** Goes by the clock, which runs while a laptop sleeps. Another turn may lift a limit early. */
async function pause(
  { signal }: Caller,
  { work, standIns, until, isLimit }: {
    work: WorkRequest;
    standIns: StandIns;
    until: number;
    isLimit: boolean;
  },
): Promise<void> {
  standIns.forgetLimits("recorded");
  await sleep(Math.min(until - Date.now(), LEAST_PAUSE_MS), signal);
  while (Date.now() < until && !(isLimit && standIns.isAnyFree())) {
    work.whileWaiting?.();
    await sleep(Math.min(until - Date.now(), POLL_MS), signal);
  }
  standIns.forgetLimits("all");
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
  if (error.cause === "usage_limit" && resetAt - Date.now() >= LONG_LIMIT_MS) {
    notify(caller, { event: "limit", ...about, resetAt: isoTime(resetAt) }, `limit ${resetAt}`);
  }
}
