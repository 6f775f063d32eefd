import { type DeliveryEnd, settleDelivery } from "../messages/mod.ts";
import { addSeenModel, endTurn, markCollected, turnById, updateSession } from "../store/mod.ts";
import { ProviderTurn } from "./provider_turn.ts";
import type { Delivery } from "./start_delivery.ts";

const RETRY_MS = 2000;

/**
 * Records a turn's end and frees its member, in one transaction. If the store fails, it warns, and
 * goes on trying for as long as this process lives.
 */
export function recordEnd(provider: ProviderTurn, delivery: Delivery, end: DeliveryEnd): void {
  const { turn, meter, sessionId } = provider;
  const { runtime, runtime: { store }, claim } = turn;
  turn.saveEvents();
  meter.save();
  const failure = store.attempt(() => {
    // On a later try, the member's next turn may have cleared this one away.
    if (turnById(store, turn.id)?.state !== "running") return;
    endTurn(store, turn.id, { ...end, sessionId });
    if (claim.kind !== "terminal") saveSession(provider, end.error ? undefined : delivery);
    settleDelivery(runtime, turn.id, end);
    claim.unlock();
  });
  if (!failure) return;
  if (!turn.ended) turn.warn(failure);
  Deno.unrefTimer(setTimeout(() => recordEnd(provider, delivery, end), RETRY_MS));
}

/** `delivered` is what the member has read, if its turn succeeded. */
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
}
