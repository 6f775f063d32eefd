/** What running turns are expected to cost. A row only counts while its turn runs. */
import type { ModelKey } from "./prices.ts";
import type { Store } from "./store.ts";
import { hasTrait } from "./turns.ts";

export interface Reservation {
  turnId: number;
  payerId: number;
  budgets: readonly number[];
  usd: number;
}

/** A reservation whose `usd` is the part that its turn has yet to spend. */
export interface OpenReservation extends Reservation {
  owner: string;
  /** Whether its member is waiting for a teammate, or for another call to lmctl. */
  waiting: number;
}

export function addReservation(store: Store, { turnId, payerId, budgets, usd }: Reservation): void {
  store.run(
    "DELETE FROM reservations WHERE turn_id NOT IN (SELECT id FROM turns WHERE state = 'running')",
  );
  const sql = "REPLACE INTO reservations (turn_id, payer_id, budgets, usd) VALUES (?, ?, ?, ?)";
  store.run(sql, turnId, payerId, JSON.stringify(budgets), usd);
}

export function setCalling(store: Store, turnId: number, calling: boolean): void {
  store.run("UPDATE reservations SET calling = ? WHERE turn_id = ?", calling, turnId);
}

export function openReservations(store: Store): OpenReservation[] {
  return store.all<Omit<OpenReservation, "budgets"> & { budgets: string }>(
    `SELECT turn_id AS turnId, payer_id AS payerId, budgets, owner,
       max(0, usd - coalesce(cost_usd, 0)) AS usd,
       calling OR turn_id IN (SELECT parent_id FROM turns
         WHERE state = 'running' AND awaited AND parent_id IS NOT NULL) AS waiting
     FROM reservations CROSS JOIN turns ON id = turn_id WHERE state = 'running'`,
  ).map((row) => ({ ...row, budgets: JSON.parse(row.budgets) }));
}

/** The cost of the dearest of a member's or a model's last five turns of work, if it has any. */
export function dearestRecentTurn(
  store: Store,
  of: { memberId: number } | ModelKey,
): number | null {
  const [among, ...values] = "memberId" in of
    ? ["member_id = ? ORDER BY started_at DESC", of.memberId]
    : ["provider = ? AND model = ? ORDER BY id DESC", of.provider, of.model];
  // A seed is far cheaper than work, and a failed turn may have ended at once.
  return store.get<{ usd: number | null }>(
    `SELECT max(cost_usd) AS usd FROM (
       SELECT cost_usd FROM (SELECT id, cost_usd, kind, state FROM turns WHERE ${among} LIMIT 50)
       WHERE state = 'ok' AND NOT ${hasTrait("briefing")} AND cost_usd IS NOT NULL
       ORDER BY id DESC LIMIT 5)`,
    ...values,
  )?.usd ?? null;
}
