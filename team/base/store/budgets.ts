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

/** The members of every team whose confirmed grant has a `budget=`. */
export function membersWithBudgets(
  store: Store,
): { id: number; team: string; alias: string; budget: number }[] {
  return store.all(
    `SELECT id, team, alias, grant_json ->> 'budget' AS budget FROM members
     WHERE listed AND budget IS NOT NULL ORDER BY team, id`,
  );
}
