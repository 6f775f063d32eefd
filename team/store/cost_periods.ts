import type { CostRow } from "./costs.ts";
import type { Store } from "./store.ts";

/** What the turns that began in one period cost. */
export interface PeriodCost
  extends Pick<CostRow, "turns" | "costUsd" | "estimatedTurns" | "unknownTurns"> {
  start: number;
}

/** A team's cost between each two neighbours in a rising list of moments, empty periods too. */
export function periodCosts(store: Store, team: string, edges: readonly number[]): PeriodCost[] {
  return edges.slice(0, -1).flatMap((start, i) =>
    store.all<PeriodCost>(
      `SELECT ?2 AS start, count(*) AS turns, round(sum(cost_usd), 9) AS costUsd,
         total(cost_estimated) AS estimatedTurns, total(cost_usd IS NULL) AS unknownTurns
       FROM turns WHERE member_id IN (SELECT id FROM members WHERE team = ?1)
         AND started_at >= ?2 AND started_at < ?3 AND kind != 'terminal' AND prompt IS NOT NULL`,
      ...[team, start, edges[i + 1]],
    )
  );
}
