import type { Meter } from "../budget/mod.ts";
import type { LmctlError } from "../error.ts";
import { type DeliveryEnd, settleDelivery } from "../messages/mod.ts";
import { addSeenModel, endTurn, markCollected, turnById, updateSession } from "../store/mod.ts";
import type { ActiveTurn } from "./active.ts";
import type { Dispatch } from "./begin.ts";
import type { Drive } from "./drive.ts";

/** What a turn left to be recorded. */
export interface Remains {
  dispatch: Dispatch;
  drive: Drive;
  meter: Meter;
  end: DeliveryEnd;
}

const RETRY_MS = 2000;

/**
 * Records a turn's end and frees its member, in one transaction. If the store fails, it gives the
 * failure and goes on trying for as long as this process happens to live.
 */
export function concludeTurn(turn: ActiveTurn, remains: Remains): LmctlError | undefined {
  const { claim } = turn.prepared;
  const { runtime } = claim.caller;
  const { store } = runtime;
  const { drive, meter, end } = remains;
  turn.saveEvents();
  meter.save();
  const failure = store.attempt(() => {
    // On a later try, the member's next turn may have cleared this one away.
    if (turnById(store, turn.id)?.state !== "running") return;
    endTurn(store, turn.id, { ...end, sessionId: drive.sessionId });
    saveSession(turn, remains);
    settleDelivery(runtime, turn.id, end);
    claim.unlock();
  });
  if (failure) Deno.unrefTimer(setTimeout(() => concludeTurn(turn, remains), RETRY_MS));
  return failure;
}

function saveSession(turn: ActiveTurn, { drive, meter, dispatch, end }: Remains): void {
  const { claim, session, stored } = turn.prepared;
  const { store } = claim.caller.runtime;
  const { id: memberId, line: { provider } } = claim.member;
  const { sessionId: id, memo } = drive;
  const { model, usage: { contextTokens, contextWindow } } = meter;
  if (id === undefined) return;
  if (stored && stored.id !== id) updateSession(store, { ...stored, id });
  const heard = end.error ? {} : { briefing: dispatch.briefing, messages: dispatch.count };
  const context = { contextTokens, contextWindow };
  updateSession(store, { id, provider, memberId, memo, model, ...context, ...heard });
  if (end.error) return;
  if (model && !session) addSeenModel(store, provider, model);
  for (const owed of dispatch.owed) markCollected(store, owed);
}
