import type { Claim } from "./claim/mod.ts";
import type { TurnEnd } from "../base/policy/mod.ts";
import { ActiveTurn } from "./active_turn.ts";
import { thrownError } from "./failure.ts";
import { prepareTurn } from "./prepare.ts";
import { ProviderTurn } from "./provider_turn.ts";
import { recordEnd } from "./record_end.ts";
import type { TurnRequest, TurnResult } from "./request.ts";
import { startDelivery } from "./start_delivery.ts";
import { waitForCaps, waitForFinalSum } from "./wait_for_caps.ts";
import { startWatchdog } from "./watchdog.ts";

/** The middle of a turn, in which the provider works. It gives any reply, or throws. */
export type ProviderStep = (turn: ProviderTurn) => Promise<string | undefined>;

/**
 * Runs one turn of a claimed member, and frees it. Every turn comes through here, and `terminal`
 * differs only in its `step`. A failure is recorded, then thrown.
 */
export function runTurn(
  claim: Claim,
  request: TurnRequest,
  step: ProviderStep = (turn) => turn.send(),
): Promise<TurnResult> {
  return claim.caller.runtime.track(runSteps(claim, request, step));
}

async function runSteps(
  claim: Claim,
  request: TurnRequest,
  step: ProviderStep,
): Promise<TurnResult> {
  const { runtime: { store }, signal } = claim.caller;

  // 1. Check the line, the session and the grant. Nothing is stored or paid for yet.
  const prepared = await prepareTurn(claim, request);
  const messageId = await waitForCaps(prepared, request) ?? request.messageId;
  const willCheck = await request.willCheck?.(prepared);
  await store.whenWritable(signal);

  // 2. Check the caps, and put the messages in flight. From here on the end must be recorded.
  const delivery = startDelivery(prepared, { ...request, messageId });
  using turn = new ActiveTurn(claim, { ...request, ...prepared, ...delivery });
  const provider = new ProviderTurn(turn, { prepared, request, prompt: delivery.prompt });
  using _watchdog = startWatchdog(turn, () => provider.tick());
  for (const notice of prepared.notices) turn.note("notice", notice);

  // 3. Borrow a process, and let the provider work until it replies, fails or is stopped.
  let end: TurnEnd;
  try {
    await provider.borrowProcess();
    request.accepted?.(delivery.messageId);
    const reply = await step(provider);
    end = { reply: reply && turn.redactMessage(reply) };
  } catch (thrown) {
    end = { error: thrownError(turn, prepared, thrown), cutOffBy: turn.cutOffBy };
    turn.stop(end.error);
  }
  // A failed turn's process is ended at once. Keeping one warm is a write, which may have to wait.
  if (!end.error) await store.whenWritable(signal);
  await provider.returnProcess();
  if (prepared.worktree) await (await import("./in_worktree.ts")).afterTurn(prepared.worktree);
  if (end.error) await store.whenWritable(signal);
  // The last request may have been counted after the stop, and a CLI's own cap names no sum.
  const isCapped = end.error?.kind === "budget_exceeded";
  if (isCapped) end.error = provider.meter.capReached() ?? end.error;

  // 4. In one transaction, record the outcome, settle the messages and free the member.
  //    Work that is to be checked keeps both until it has passed or failed.
  const resend = end.error && request.willRetry?.(end.error);
  recordEnd(provider, delivery, { ...end, resend, willCheck, replyBack: request.replyBack });
  // A teammate gets a plain reply at once. Its own turn waits instead, before its work is judged.
  const exit = provider.processExit();
  const isPlain = !end.error && !willCheck && !prepared.worktree;
  if (isPlain && turn.parent?.ended === false) {
    turn.parent.calleeExits.push(turn.runtime.track(exit.catch(turn.warn)));
  } else await exit;
  if (isCapped) await waitForFinalSum(prepared, delivery.budgets);
  if (end.error) throw (isCapped && provider.meter.capReached()) || end.error;
  return { ...provider.result(), messageId: delivery.messageId, replyText: end.reply ?? "" };
}
