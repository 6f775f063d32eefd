import type { CostRow } from "./costs.ts";
import type { Store } from "./store.ts";
import { IS_PAID } from "./turns.ts";

/** The figures of a `CostRow` that the dashboard shows. */
export type Spending = Omit<CostRow, "name" | "team" | "cacheReadTokens" | "cacheWriteTokens">;

/** What one member spent on one model. */
export interface PeriodCost extends Spending {
  memberId: number;
  model: string | null;
}

/** A team's turns that began in a period, counted as `costRows` counts them. */
export function periodCosts(
  store: Store,
  team: string,
  period: { from: number; to: number },
): PeriodCost[] {
  // The `+` picks the index by time, which reads the table in the order that it was written.
  return store.all(
    `SELECT member_id AS memberId, model, count(*) AS turns, sum(input_tokens) AS inputTokens,
       sum(output_tokens) AS outputTokens, sum(cost_usd) AS costUsd,
       sum(cost_estimated) AS estimatedTurns, sum(cost_usd IS NULL) AS unknownTurns
     FROM turns WHERE started_at >= ? AND started_at < ? AND ${IS_PAID}
       AND +member_id IN (SELECT id FROM members WHERE team = ?)
     GROUP BY +member_id, model`,
    ...[period.from, period.to, team],
  );
}
