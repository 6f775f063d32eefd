/**
 * Keeps turns that run at once from passing a cap together. A turn starts only if the cap has room
 * for all that the running ones may yet spend, so that only one of them can pass it.
 */
import { isAlive } from "../../base/locks/mod.ts";
import type { Payer, Runtime } from "../../programs/runtime/mod.ts";
import {
  addReservation,
  type OpenReservation,
  openReservations,
  type RecentCosts,
  recentCosts,
  type Store,
  type TurnKind,
  waitersOfTurns,
} from "../../base/store/mod.ts";
import type { TeamMember } from "../../members/teamfile/mod.ts";
import { TURN_KINDS } from "../../turn_kinds.ts";
import { capsOver, type DollarCap, isReached } from "./caps.ts";

export interface PlannedTurn {
  turnId: number;
  kind: TurnKind;
  member: TeamMember;
  payer: Payer;
  budgets: readonly number[];
  /** Whether it takes work nearer to its end, as a review does. It then goes before new work. */
  continuesWork: boolean;
}

type Spender = Pick<OpenReservation, "costGroup" | "usd" | "spentUsd">;

/** A running turn is allowed for as if it will cost this many times the dearest one like it. */
const MARGIN = 2;
/** Each turn that has finished doubles how many like it run at once. From this many on, any number do. */
const WELL_KNOWN = 5;

/**
 * Turns of one kind, on one model and in one team, are expected to cost alike. It goes by the model
 * that is asked for, since the one that will answer isn't known before the turn.
 */
export function costGroupOf({ team, line }: TeamMember, kind: TurnKind): string {
  const work = TURN_KINDS[kind].conversation ? "chat" : kind;
  return JSON.stringify([team, work, line.provider, line.model, line.effort]);
}

/** Gives a turn its room, or else gives the cap under which it must first wait for running turns. */
export function reserve(runtime: Runtime, turn: PlannedTurn): DollarCap | undefined {
  const { store } = runtime;
  if (capsOver(runtime, turn).length === 0) return undefined;
  return store.transaction(() => {
    const caps = capsOver(runtime, turn);
    if (caps.some((cap) => isReached(cap))) return capStillInUse(runtime, turn);
    const open = liveReservations(store);
    const ahead = turnsAhead(store, turn, { open });
    const costGroup = costGroupOf(turn.member, turn.kind);
    const costsOf = costsByGroup(store, open);
    const { finished } = costsOf(costGroup);
    const usd = recentCosts(store, { memberId: turn.member.id }).dearestUsd;
    const own = { costGroup, usd, spentUsd: 0 };
    const full = caps.find((cap) => {
      const others = ahead.filter(cap.covers);
      const alike = others.filter((other) => other.costGroup === costGroup).length;
      const held = roomToLeave(own, others, costsOf);
      return isReached(cap, held) || (finished < WELL_KNOWN && alike >= 2 ** finished);
    });
    const joinsLine = turn.continuesWork && !open.some(({ turnId }) => turnId === turn.turnId);
    if (full && !joinsLine) return full;
    addReservation(store, { ...turn, payerId: turn.payer.id, costGroup, usd, inLine: !!full });
    return full;
  });
}

/**
 * The cap that is reached, if other turns of this process still spend under it. An op or a task is
 * refused only once they have ended, so that its run reports the final sum.
 */
export function capStillInUse(
  runtime: Runtime,
  turn: PlannedTurn,
  callerTurnId?: number,
): DollarCap | undefined {
  if (!TURN_KINDS[turn.kind].awaitedBySender) return undefined;
  const { store, liveness } = runtime;
  const own = turnsAhead(store, turn, { open: liveReservations(store), callerTurnId })
    .filter(({ owner, inLine }) => owner === liveness.owner && !inLine);
  return capsOver(runtime, turn).find((cap) => isReached(cap) && own.some(cap.covers));
}

function liveReservations(store: Store): OpenReservation[] {
  return [...Map.groupBy(openReservations(store), ({ owner }) => owner)]
    .flatMap(([owner, reservations]) => isAlive(owner) ? reservations : []);
}

/** What a running turn has cost so far tells of the others in its group too. */
function costsByGroup(store: Store, open: OpenReservation[]): (group: string) => RecentCosts {
  const known = new Map<string, RecentCosts>();
  return (costGroup) => {
    const costs = known.get(costGroup) ?? recentCosts(store, { costGroup });
    const soFar = open.filter((turn) => turn.costGroup === costGroup).map((turn) => turn.spentUsd);
    known.set(costGroup, costs);
    return { ...costs, dearestUsd: Math.max(costs.dearestUsd, ...soFar) };
  };
}

/**
 * How much room a cap must have for a turn to start. The first turn of a group may spend anything, so
 * it is the one that may pass the cap, and a turn beside it has to fit whole. A second such turn
 * starts only if the first can be stopped at the cap.
 */
function roomToLeave(
  turn: Spender,
  others: OpenReservation[],
  costsOf: (group: string) => RecentCosts,
): number {
  const isFirst = ({ costGroup }: Spender): boolean => costsOf(costGroup).finished === 0;
  const mayYetSpend = ({ costGroup, usd, spentUsd }: Spender): number =>
    MARGIN * Math.max(usd, costsOf(costGroup).dearestUsd) - spentUsd;
  const firsts = others.filter(isFirst);
  if (isFirst(turn) && firsts.some(({ isMetered }) => !isMetered)) return Infinity;
  const spenders = firsts.length > 0 && !isFirst(turn) ? [...others, turn] : others;
  return spenders.reduce((sum, each) => sum + mayYetSpend(each), 0);
}

/**
 * The turns that a new one must leave room for. A turn that waits for a call will spend more after
 * it, so it counts, but not for turns that are deeper in calls than itself: those may be what it
 * waits for. So the deepest waiting turn can always start in the end, and none waits for ever.
 */
function turnsAhead(
  store: Store,
  turn: PlannedTurn,
  { open, callerTurnId }: { open: OpenReservation[]; callerTurnId?: number },
): OpenReservation[] {
  const others = open.filter(({ turnId }) => turnId !== turn.turnId);
  if (others.length === 0) return [];
  const waits = waitersOfTurns(store);
  if (callerTurnId !== undefined) waits.push({ turnId: turn.turnId, waiterId: callerTurnId });
  const byTurn = Map.groupBy(waits, ({ turnId }) => turnId);
  const heldUpBy = (id: number): OpenReservation[] => {
    const ids = new Set([id]);
    for (const each of ids) for (const { waiterId } of byTurn.get(each) ?? []) ids.add(waiterId);
    return others.filter(({ turnId }) => turnId !== id && ids.has(turnId));
  };
  const waiting = new Set(waits.flatMap(({ turnId }) => heldUpBy(turnId)));
  const idle = others.filter(({ isIdle }) => isIdle).flatMap((t) => [t, ...heldUpBy(t.turnId)]);
  const depth = heldUpBy(turn.turnId).length;
  return others.filter((other) => {
    if (other.inLine) return depth === 0 && !turn.continuesWork;
    if (idle.includes(other)) return false;
    return !waiting.has(other) || heldUpBy(other.turnId).length >= depth;
  });
}
