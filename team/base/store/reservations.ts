/** The turns that run under a cap, and what turns like them cost. A row only counts while its turn runs. */
import type { Store } from "./store.ts";
import { hasTrait } from "./turns.ts";

export interface Reservation {
  turnId: number;
  payerId: number;
  budgets: readonly number[];
  /** Names the turns that are expected to cost about as much. */
  costGroup: string;
  /** The cost of the dearest of its member's recent turns. */
  usd: number;
  /** Whether it is still waiting for room, ahead of new work. */
  inLine: boolean;
}

export interface OpenReservation extends Reservation {
  owner: string;
  /** What it has cost so far, with its calls that have ended. */
  spentUsd: number;
  /** Whether its member has long waited for something that may be any other turn's to give. */
  isIdle: boolean;
  /** Whether its provider has told a cost already, and so can be stopped as it reaches a cap. */
  isMetered: boolean;
}

/** What some turns cost, each with the calls that it made. */
export interface RecentCosts {
  /** How many of them ran to their end. The others would have cost at least what they did. */
  finished: number;
  dearestUsd: number;
}

const WHOLE_COST = "coalesce(cost_usd, 0) + calls_usd";

/** Each running turn, beside each turn that is held up until it ends. */
const WAITERS = `SELECT id AS turnId, parent_id AS waiterId FROM turns
  WHERE state = 'running' AND awaited AND parent_id IS NOT NULL
  UNION ALL SELECT turns.id, waiter_turn_id
  FROM waits CROSS JOIN members ON members.id = waits.member_id
    CROSS JOIN turns INDEXED BY turns_running
  WHERE waiter_turn_id IS NOT NULL AND state = 'running'
    AND (turns.member_id = members.id OR turns.session_id = members.session_id)`;

export function addReservation(store: Store, reservation: Reservation): void {
  const { turnId, payerId, budgets, costGroup, usd, inLine } = reservation;
  store.run(
    "DELETE FROM reservations WHERE turn_id NOT IN (SELECT id FROM turns WHERE state = 'running')",
  );
  store.run(
    "REPLACE INTO reservations (turn_id, payer_id, budgets, usd, in_line) VALUES (?, ?, ?, ?, ?)",
    ...[turnId, payerId, JSON.stringify(budgets), usd, inLine],
  );
  setCostGroup(store, turnId, costGroup);
}

export function setCostGroup(store: Store, turnId: number, costGroup: string): void {
  store.run("UPDATE turns SET cost_group = ? WHERE id = ?", costGroup, turnId);
}

export function setIdle(store: Store, turnId: number, isIdle: boolean): void {
  store.run("UPDATE reservations SET calling = ? WHERE turn_id = ?", isIdle, turnId);
}

export function openReservations(store: Store): OpenReservation[] {
  type Stored = { budgets: string; inLine: number; isIdle: number; isMetered: number };
  return store.all<Omit<OpenReservation, keyof Stored> & Stored>(
    `SELECT turn_id AS turnId, payer_id AS payerId, budgets, owner, usd, cost_group AS costGroup,
       in_line AS inLine, calling AS isIdle, coalesce(cost_usd, 0) > 0 AS isMetered,
       ${WHOLE_COST} AS spentUsd
     FROM reservations CROSS JOIN turns ON id = turn_id WHERE state = 'running'`,
  ).map((row) => ({
    ...row,
    budgets: JSON.parse(row.budgets),
    inLine: row.inLine === 1,
    isIdle: row.isIdle === 1,
    isMetered: row.isMetered === 1,
  }));
}

export function waitersOfTurns(store: Store): { turnId: number; waiterId: number }[] {
  return store.all(WAITERS);
}

/** Whether a turn is held up by another that runs, or by a request to a person. */
export function waitsForTurnOrPerson(store: Store, turnId: number): boolean {
  const sql = `SELECT 1 FROM (${WAITERS}) WHERE waiterId = ?1 UNION ALL SELECT 1 FROM asks
    INDEXED BY asks_open WHERE state = 'open' AND turn_id = ?1 AND waits_until IS NOT NULL`;
  return store.get(sql, turnId) !== undefined;
}

/** The costs of a group's last ten turns, or of a member's last five turns of work. */
export function recentCosts(
  store: Store,
  of: { costGroup: string } | { memberId: number },
): RecentCosts {
  const [among, value, count] = "costGroup" in of
    ? ["cost_group = ?1 ORDER BY id DESC", of.costGroup, 10]
    : [`member_id = ?1 AND ${hasTrait("work")} ORDER BY started_at DESC`, of.memberId, 5];
  // A turn that was turned away at once says nothing of what the work costs.
  return store.all<RecentCosts>(
    `SELECT total(state = 'ok') AS finished, coalesce(max(usd), 0) AS dearestUsd
     FROM (SELECT state, ${WHOLE_COST} AS usd FROM turns
       WHERE (state = 'ok' OR state = 'error' AND cost_usd > 0) AND ${among} LIMIT ?2)`,
    ...[value, count],
  )[0];
}

/** Adds the cost of a turn that has ended to that of every turn above it. */
export function chargeCallers(store: Store, turnId: number, usd: number): void {
  if (usd === 0) return;
  store.run(
    `WITH RECURSIVE above (id) AS (SELECT parent_id FROM turns WHERE id = ?1
       UNION SELECT parent_id FROM above JOIN turns USING (id))
     UPDATE turns SET calls_usd = calls_usd + ?2 WHERE id IN above`,
    ...[turnId, usd],
  );
}
