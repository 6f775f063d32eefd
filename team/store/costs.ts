import type { Store } from "./store.ts";
import { IS_PAID } from "./turns.ts";

/** The usage of a group of turns. A sum is null if none of its turns told. */
export interface CostRow {
  /** The member's alias, the model or the day. */
  name: string | null;
  /** The teamfile, when rows are members. */
  team: string | null;
  turns: number;
  inputTokens: number | null;
  outputTokens: number | null;
  cacheReadTokens: number | null;
  cacheWriteTokens: number | null;
  costUsd: number | null;
  estimatedTurns: number;
  /** Turns whose cost isn't known, and so isn't in `costUsd`. */
  unknownTurns: number;
}

const GROUPS = {
  member: { name: "alias", team: "team", by: "member_id", order: "team, costUsd DESC, member_id" },
  model: { name: "model", team: "NULL", by: "model", order: "costUsd DESC, name" },
  day: {
    name: "date(started_at / 1000, 'unixepoch', 'localtime')",
    team: "NULL",
    by: "name",
    order: "name",
  },
};

export type CostGrouping = keyof typeof GROUPS;

export function costRows(
  store: Store,
  query: { by: CostGrouping; since: number; team?: string },
): CostRow[] {
  const { name, team, by, order } = GROUPS[query.by];
  return store.all(
    `SELECT ${name} AS name, ${team} AS team, count(*) AS turns, sum(input_tokens) AS inputTokens,
       sum(output_tokens) AS outputTokens, sum(cache_read_tokens) AS cacheReadTokens,
       sum(cache_write_tokens) AS cacheWriteTokens, round(sum(cost_usd), 9) AS costUsd,
       sum(cost_estimated) AS estimatedTurns, sum(cost_usd IS NULL) AS unknownTurns
     FROM turns JOIN members ON members.id = member_id
     WHERE started_at >= ?1 AND (?2 IS NULL OR members.team = ?2) AND ${IS_PAID}
     GROUP BY ${by} ORDER BY ${order}`,
    ...[query.since, query.team],
  );
}
