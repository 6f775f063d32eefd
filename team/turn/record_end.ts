import { markNewsTold } from "../ask/mod.ts";
import { type DeliveryEnd, settleDelivery } from "../messages/mod.ts";
import {
  addSeenModel,
  endTurn,
  markCollected,
  markHeard,
  setUnchecked,
  turnById,
  updateSession,
} from "../store/mod.ts";
import { markConflictsTold } from "../worktree/mod.ts";
import { ProviderTurn } from "./provider_turn.ts";
import type { Delivery } from "./start_delivery.ts";

const RETRY_MS = 2000;

/**
 * Records a turn's end and frees its member, in one transaction. If the store fails, it warns, and
 * goes on trying for as long as this process lives.
 */
export function recordEnd(
  provider: ProviderTurn,
  delivery: Delivery,
  end: DeliveryEnd & { willCheck?: boolean },
): void {
  const { turn, meter, sessionId } = provider;
  const { runtime, runtime: { store }, claim } = turn;
  turn.saveEvents();
  meter.save();
  const failure = store.attempt(() => {
    // On a later try, the member's next turn may have cleared this one away.
    if (turnById(store, turn.id)?.state !== "running") return;
    endTurn(store, turn.id, { ...end, sessionId });
    const isHeard = end.error ? end.error.messageKept : true;
    if (claim.kind !== "terminal") saveSession(provider, isHeard ? delivery : undefined);
    if (isHeard && sessionId && (end.error || end.willCheck)) markHeard(store, turn.id, sessionId);
    if (end.willCheck && !end.error) {
      setUnchecked(store, turn.id, true);
      return claim.advance("check");
    }
    settleDelivery(runtime, turn.id, end);
    claim.unlock();
  });
  const { worktree, conflicts } = provider.prepared;
  if (worktree && conflicts && !end.error) markConflictsTold(worktree);
  if (!failure) return;
  if (!turn.ended) turn.warn(failure);
  // Work that can't be checked must not be recorded as done, now or later.
  const later = end.willCheck ? { ...end, error: end.error ?? failure } : end;
  Deno.unrefTimer(setTimeout(() => recordEnd(provider, delivery, later), RETRY_MS));
  if (later.error !== end.error) throw failure;
}

/** `delivered` is what the session now holds, unless its turn failed before it took that in. */
function saveSession(provider: ProviderTurn, delivered: Delivery | undefined): void {
  const { turn: { runtime: { store } }, prepared: { claim, session, stored } } = provider;
  const { sessionId: id, memo, meter: { model, usage: { contextTokens, contextWindow } } } =
    provider;
  if (id === undefined) return;
  if (stored && stored.id !== id) updateSession(store, { ...stored, id });
  const key = { id, provider: claim.member.line.provider, memberId: claim.member.id };
  const read = { briefing: delivered?.briefing, messages: delivered?.count };
  updateSession(store, { ...key, ...read, memo, model, contextTokens, contextWindow });
  if (!delivered) return;
  if (model && !session) addSeenModel(store, key.provider, model);
  for (const owed of delivered.owed) markCollected(store, owed);
  if (delivered.news) markNewsTold(store, delivered.news);
}
