/** Counts running turns for what they are expected to cost, so that many at once can't pass a cap. */
import { isAlive } from "../../base/locks/mod.ts";
import type { Payer, Runtime } from "../../programs/runtime/mod.ts";
import {
  addReservation,
  dearestRecentTurn,
  openReservations,
  type Store,
} from "../../base/store/mod.ts";
import type { TeamMember } from "../../members/teamfile/mod.ts";
import { callCaps, capError, dailyCaps, type DollarCap } from "./caps.ts";

export interface PlannedTurn {
  turnId: number;
  member: TeamMember;
  /** The model that it is likely to run. */
  model?: string;
  payer: Payer;
  budgets: readonly number[];
}

/**
 * Reserves a turn's expected cost, or gives the cap under which it must first wait for running
 * turns. With none of those to wait for, it may start even if it won't fit: a cap is for spending.
 */
export function reserve(runtime: Runtime, turn: PlannedTurn): DollarCap | undefined {
  const { store } = runtime;
  const capsNow = (): DollarCap[] => [
    ...callCaps(store, turn.budgets),
    ...dailyCaps(runtime, turn.payer),
  ];
  if (capsNow().length === 0) return undefined;
  return store.transaction(() => {
    const caps = capsNow();
    // The turn is about to be refused, so it has nothing to wait for.
    if (capError(caps)) return undefined;
    const usd = expectedCost(store, turn);
    const running = openReservations(store)
      .filter(({ turnId, waiting, owner }) => turnId !== turn.turnId && !waiting && isAlive(owner));
    const full = caps.find((cap) => {
      const held = running.filter(cap.covers).reduce((sum, each) => sum + each.usd, 0);
      const taken = cap.spentUsd + held;
      return held > 0 && (taken + usd > cap.maxUsd + 1e-9 || taken >= cap.maxUsd - 1e-9);
    });
    if (!full) addReservation(store, { ...turn, payerId: turn.payer.id, usd });
    return full;
  });
}

function expectedCost(store: Store, { member, model }: PlannedTurn): number {
  const { provider } = member.line;
  return dearestRecentTurn(store, { memberId: member.id }) ??
    (model === undefined ? null : dearestRecentTurn(store, { provider, model })) ??
    (member.madeFrom && dearestRecentTurn(store, { memberId: member.madeFrom.id })) ?? 0;
}
