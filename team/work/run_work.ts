import { type Claim, claimMember, type ClaimOptions } from "../claim/mod.ts";
import { asError, LmctlError } from "../error.ts";
import { nextTry, NO_TRIES, type Retry, type RetryRules } from "../policy/mod.ts";
import type { Caller } from "../runtime/mod.ts";
import type { MemberRef } from "../store/mod.ts";
import { sleep } from "../time.ts";
import { runTurn, type TurnRequest, type TurnResult } from "../turn/mod.ts";

/** Something for a member to do, and how patient its caller is. */
export interface WorkRequest extends ClaimOptions {
  retry?: RetryRules;
  /** Called for each try, once the member is held. What it puts in `held` lasts for that try. */
  request(claim: Claim, held: DisposableStack): TurnRequest | Promise<TurnRequest>;
  /** Called after each try, whatever came of it. */
  tried?(): void;
  /** Called before the pause that comes between a failure and the next try. */
  pausing?(failure: LmctlError, until: number): void;
}

/** Holds a member and runs its turn, again and again if the retry policy says so. */
export async function runWork(
  caller: Caller,
  member: MemberRef,
  work: WorkRequest,
): Promise<TurnResult> {
  const waitUntil = Date.now() + (work.waitMs ?? 0);
  let history = NO_TRIES;
  while (true) {
    const waitMs = work.waitMs && Math.max(1, waitUntil - Date.now());
    let retry: Retry | undefined;
    const willRetry = (error: LmctlError): boolean => {
      retry = caller.signal.aborted
        ? undefined
        : nextTry(error, history, { ...work.retry, now: Date.now() });
      return retry !== undefined;
    };
    const end = await tryOnce(caller, member, { ...work, waitMs, willRetry }).catch(asError);
    work.tried?.();
    if (!(end instanceof LmctlError)) return end;
    if (!retry) throw end;
    work.pausing?.(end, retry.at);
    history = retry.history;
    await sleep(retry.at - Date.now(), caller.signal);
  }
}

async function tryOnce(
  caller: Caller,
  member: MemberRef,
  work: WorkRequest & Pick<TurnRequest, "willRetry">,
): Promise<TurnResult> {
  using claim = await claimMember(caller, member, work);
  using held = new DisposableStack();
  const request = await work.request(claim, held);
  // Only a caller that sends the same message again wants it to stay in flight.
  const willRetry = (error: LmctlError): boolean =>
    Boolean(work.willRetry?.(error) && request.willRetry?.(error));
  return await runTurn(claim, { ...request, willRetry });
}
