import {
  type DeliveryEnd,
  keepOutcome,
  type Kept,
  recordOutcome,
  releaseDisk,
  type TurnOutcome,
} from "./messages/mod.ts";
import { markConflictsTold } from "../workspace/mod.ts";
import { ActiveTurn } from "./active_turn.ts";
import { ProviderTurn } from "./provider_turn.ts";
import type { Resend } from "./request.ts";
import type { Delivery } from "./start_delivery.ts";

const RETRY_MS = 2000;

/** What the caller is told of an outcome that the store refused, by how much of it is on disk. */
const UNSAVED: Record<Kept, string> = {
  "all": "They are kept in a file, and the next lmctl command that finds room records them",
  "all but the reply's end": "They are kept in a file, and the next lmctl command that finds " +
    "room records them, but only the start of the reply fitted: save it from here",
  "nothing": "Nor could they be kept in a file, so unless there is room before lmctl exits, " +
    "the turn will show as interrupted: save the reply from here",
};

/**
 * Records a turn's end and frees its member, in one transaction. If the store fails, it keeps the
 * outcome in a file, warns, and goes on trying for as long as this process lives.
 */
export function recordEnd(
  provider: ProviderTurn,
  delivery: Delivery,
  { willCheck = false, resend, ...rest }: DeliveryEnd & { willCheck?: boolean; resend?: Resend },
): void {
  const end = { ...rest, retried: resend !== undefined };
  const { turn, turn: { runtime, claim }, meter, prepared: { worktree, conflicts } } = provider;
  turn.saveEvents();
  meter.save();
  const outcome = { ...outcomeOf(provider, delivery, end), unchecked: willCheck && !end.error };
  // The session that takes the work over needs the late answers and steering too.
  if (resend === "other session") outcome.told = undefined;
  const failure = runtime.store.attempt(() => {
    if (!recordOutcome(runtime, outcome)) return;
    if (outcome.unchecked) claim.advance("check");
    else claim.unlock();
  });
  if (worktree && conflicts && !end.error) markConflictsTold(worktree);
  if (!failure) return releaseDisk(runtime, turn.id);

  // Work that can't be checked must not be recorded as done, now or later.
  const later = outcome.unchecked
    ? { ...outcome, unchecked: false, end: { ...end, error: failure } }
    : outcome;
  const unsaved = `The outcome and the cost of ${turn.member.alias}'s turn are not recorded yet`;
  turn.note("notice", `${failure.message}. ${unsaved}. ${UNSAVED[keepOutcome(runtime, later)]}`);
  recordLater(turn, later);
  if (outcome.unchecked) throw failure;
}

function recordLater(turn: ActiveTurn, outcome: TurnOutcome): void {
  const { runtime } = turn;
  Deno.unrefTimer(setTimeout(() => {
    turn.saveEvents();
    if (runtime.store.attempt(() => recordOutcome(runtime, outcome))) recordLater(turn, outcome);
  }, RETRY_MS));
}

function outcomeOf(
  provider: ProviderTurn,
  delivery: Delivery,
  end: DeliveryEnd,
): Omit<TurnOutcome, "unchecked"> {
  const { turn, meter: { usage, model, pricing }, sessionId } = provider;
  const isHeard = !end.error || end.error.messageKept === true;
  return {
    ...{ turnId: turn.id, owner: turn.runtime.liveness.owner, endedAt: Date.now() },
    ...{ end, sessionId, isHeard, pricing, usage: { ...usage, model } },
    payers: { memberId: turn.payer.id, budgets: turn.budgets },
    ...sessionChanges(provider, isHeard ? delivery : undefined),
  };
}

/** `delivered` is what the session now holds, unless its turn failed before it took that in. */
function sessionChanges(
  { prepared: { claim, session, stored }, sessionId: id, memo, meter, turn }: ProviderTurn,
  delivered: Delivery | undefined,
): Pick<TurnOutcome, "sessions" | "seenModel" | "told"> {
  if (id === undefined || claim.kind === "terminal") return { sessions: [] };
  const { model, usage: { contextTokens, contextWindow } } = meter;
  const { provider } = claim.member.line;
  const read = { briefing: delivered?.briefing, messages: delivered?.count };
  const key = { id, provider, memberId: claim.member.id };
  const sessions = [
    ...stored && stored.id !== id ? [{ ...stored, id }] : [],
    { ...key, ...read, memo, model, contextTokens, contextWindow },
  ];
  if (!delivered) return { sessions };
  const { answerIds = [], steeringIds = [] } = delivered.news ?? {};
  const handedOver = turn.signal.aborted ? [] : turn.unreadAnswers;
  return {
    sessions,
    seenModel: model && !session ? { provider, model } : undefined,
    told: {
      messageIds: delivered.outcomeIds,
      answerIds: [...answerIds, ...handedOver],
      steeringIds,
    },
  };
}
