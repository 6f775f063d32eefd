import { localDay } from "../../time.ts";
import type { Store } from "./store.ts";

/** The caps of one call, shared by every turn that it sets off. */
export interface BudgetRow {
  id: number;
  maxUsd: number | null;
  maxTurns: number | null;
  spentUsd: number;
  turns: number;
}

const AMONG = "id IN (SELECT value FROM json_each(?))";

export function addBudget(store: Store, caps: { maxUsd?: number; maxTurns?: number }): number {
  const sql = "INSERT INTO budgets (max_usd, max_turns, created_at) VALUES (?, ?, ?)";
  return store.insert(sql, caps.maxUsd, caps.maxTurns, Date.now());
}

/** Gives a budget other caps. What has been used counts only against a cap that `keeps` its count. */
export function changeCaps(
  store: Store,
  id: number,
  caps: { maxUsd?: number; maxTurns?: number; keepsDollars: boolean; keepsTurns: boolean },
): void {
  store.run(
    `UPDATE budgets SET max_usd = ?, max_turns = ?, spent_usd = iif(?, spent_usd, 0),
       turns = iif(?, turns, 0) WHERE id = ?`,
    ...[caps.maxUsd, caps.maxTurns, caps.keepsDollars, caps.keepsTurns, id],
  );
}

export function budgetRows(store: Store, ids: readonly number[]): BudgetRow[] {
  if (ids.length === 0) return [];
  return store.all(
    `SELECT id, max_usd AS maxUsd, max_turns AS maxTurns, spent_usd AS spentUsd, turns
     FROM budgets WHERE ${AMONG}`,
    JSON.stringify(ids),
  );
}

/** Counts turns against budgets. A negative number gives them back. */
export function chargeTurns(store: Store, ids: readonly number[], turns: number): void {
  if (ids.length === 0) return;
  store.run(`UPDATE budgets SET turns = turns + ? WHERE ${AMONG}`, turns, JSON.stringify(ids));
}

/** Counts dollars against budgets, and against a member's day: that of `at`, or else today. */
export function chargeDollars(
  store: Store,
  usd: number,
  payers: { memberId: number; budgets: readonly number[]; at?: number },
): void {
  if (usd === 0) return;
  store.run(
    "INSERT INTO daily_spend VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET usd = usd + ?3",
    ...[localDay(payers.at ?? Date.now()), payers.memberId, usd],
  );
  if (payers.budgets.length === 0) return;
  const sql = `UPDATE budgets SET spent_usd = spent_usd + ? WHERE ${AMONG}`;
  store.run(sql, usd, JSON.stringify(payers.budgets));
}

/** What one member, or everyone, has spent since local midnight. */
export function spentToday(store: Store, memberId?: number): number {
  return store.get<{ usd: number }>(
    "SELECT total(usd) AS usd FROM daily_spend WHERE day = ?1 AND (?2 IS NULL OR member_id = ?2)",
    ...[localDay(Date.now()), memberId],
  )?.usd ?? 0;
}

/** The teams that may have a `budget=`. One that a flow wrote for itself has none. */
export function teamsWithMembers(store: Store): string[] {
  return store.all<{ team: string }>(
    `WITH lines AS (SELECT team, grant_json FROM members INDEXED BY members_with_lines
       WHERE made_from_id IS NULL AND listed)
     SELECT team FROM lines
     EXCEPT SELECT folder || '/flow.lmctl' FROM flow_runs
     UNION SELECT team FROM lines WHERE grant_json ->> 'budget' IS NOT NULL`,
  ).map(({ team }) => team);
}

/** What another lmctl needs to count a turn's cost, if the one that runs it dies. */
export interface OpenMeter {
  payerId: number;
  budgets: readonly number[];
  dir: string;
  account?: string;
  /** The model that was asked for. */
  model?: string;
  sessionId?: string;
}

/** The SQL condition for turns that may have cost more than their row says. */
export const IS_INCOMPLETE = "turns.id IN (SELECT turn_id FROM meters WHERE incomplete)";

export function openMeter(store: Store, turnId: number, meter: OpenMeter): void {
  store.run("REPLACE INTO meters (turn_id, json) VALUES (?, ?)", turnId, JSON.stringify(meter));
}

/** The turns whose cost hasn't been counted to its end. */
export function openMeters(store: Store): (OpenMeter & { turnId: number; owner: string })[] {
  return store.all<{ turnId: number; owner: string; json: string }>(
    `SELECT turn_id AS turnId, owner, json FROM meters CROSS JOIN turns ON id = turn_id
     WHERE json IS NOT NULL`,
  ).map(({ json, ...turn }) => ({ ...JSON.parse(json), ...turn }));
}

/** A turn's row now has its whole cost. */
export function closeMeter(store: Store, turnId: number): void {
  store.run("DELETE FROM meters WHERE turn_id = ?", turnId);
}

/** A turn's row may lack some of its cost: for now, or for good. */
export function markCostIncomplete(store: Store, turnId: number, forGood: boolean): void {
  const sql = "UPDATE meters SET incomplete = 1, json = iif(?, NULL, json) WHERE turn_id = ?";
  store.run(sql, forGood, turnId);
}

/** Names the session that a running turn has started, or has moved to. */
export function setMeterSession(store: Store, turnId: number, sessionId: string): void {
  const sql = "UPDATE meters SET json = json_set(json, '$.sessionId', ?) WHERE turn_id = ?";
  store.run(sql, sessionId, turnId);
}
