import { WORK_FAILURES } from "../../error.ts";
import { IS_INCOMPLETE } from "./budgets.ts";
import type { Store } from "./store.ts";
import { IS_PAID } from "./turns.ts";

/** The usage of a group of turns. A sum is null if none of its turns told. */
export interface CostRow {
  /** The member's alias, the model, the day, the teamfile or the task. */
  name: string | null;
  /** The teamfile, when rows are members or tasks. */
  team: string | null;
  turns: number;
  inputTokens: number | null;
  outputTokens: number | null;
  cacheReadTokens: number | null;
  cacheWriteTokens: number | null;
  costUsd: number | null;
  estimatedTurns: number;
  /** Turns whose cost isn't known, and so isn't in `costUsd`, or only in part. */
  unknownTurns: number;
}

/** The figures of a `CostRow` that the dashboard shows. */
export type Spending = Omit<CostRow, "name" | "team" | "cacheReadTokens" | "cacheWriteTokens">;

/** Turns that were priced, paid for and stood in for alike. */
export interface CostDetail {
  member: string;
  model: string | null;
  pricedBy: string | null;
  paidBy: string | null;
  standIn: string | null;
  turns: number;
  costUsd: number | null;
}

interface TurnCost {
  costUsd: number | null;
  costEstimated: number;
}

/** The turns that began from `since` on, in one team or in all. */
export interface CostScope {
  since: number;
  team?: string;
}

/**
 * Every sum is over these rows, in which a side session's turns count for the member that it was
 * made from. `CROSS` keeps the index by time, which reads the table in the order of its writing.
 */
const PAID_TURNS = `FROM turns CROSS JOIN members AS own ON own.id = turns.member_id
  LEFT JOIN members AS above ON above.id = own.made_from_id
  CROSS JOIN members ON members.id = coalesce(above.made_from_id, above.id, own.id)
  WHERE started_at >= ?1 AND (?2 IS NULL OR own.team = ?2) AND ${IS_PAID}`;

const SUMS = `count(*) AS turns, sum(input_tokens) AS inputTokens,
  sum(output_tokens) AS outputTokens, round(sum(cost_usd), 9) AS costUsd,
  sum(cost_estimated) AS estimatedTurns, sum(cost_usd IS NULL OR ${IS_INCOMPLETE}) AS unknownTurns,
  sum(cache_read_tokens) AS cacheReadTokens, sum(cache_write_tokens) AS cacheWriteTokens`;
const PICKED = "(SELECT value FROM json_each(?3))";

const GROUPS = {
  member: {
    name: "members.alias",
    team: "members.team",
    by: "members.id",
    order: "2, costUsd DESC, members.id",
  },
  model: { name: "model", team: "NULL", by: "model", order: "costUsd DESC, name" },
  day: {
    name: "date(started_at / 1000, 'unixepoch', 'localtime')",
    team: "NULL",
    by: "name",
    order: "name",
  },
  team: { name: "members.team", team: "NULL", by: "name", order: "costUsd DESC, name" },
  task: {
    name: "(SELECT name FROM tasks WHERE id = turns.task_id)",
    team: "(SELECT team FROM tasks WHERE id = turns.task_id)",
    by: "2, name",
    order: "2, costUsd DESC, name",
  },
};

export type CostGrouping = keyof typeof GROUPS;

export function costRows(store: Store, query: CostScope & { by: CostGrouping }): CostRow[] {
  const { name, team, by, order } = GROUPS[query.by];
  return store.all(
    `SELECT ${name} AS name, ${team} AS team, ${SUMS}
     ${PAID_TURNS} GROUP BY ${by} ORDER BY ${order}`,
    ...[query.since, query.team],
  );
}

/** Turns of one member, model and price, which began within one quarter of an hour. */
export interface CostGroup extends Omit<CostRow, "name" | "team"> {
  memberId: number;
  alias: string;
  team: string;
  model: string | null;
  pricedBy: string | null;
  /** The team of the tasks that they worked for. */
  taskTeam: string | null;
  startedAt: number;
}

/** Every time zone begins its hours on a quarter, so no group spans two of them. */
export function costGroups(store: Store, scope: CostScope, turnIds: number[]): CostGroup[] {
  return store.all(
    `SELECT members.id AS memberId, members.alias, members.team, model, priced_by AS pricedBy,
       ${GROUPS.task.team} AS taskTeam, min(started_at) AS startedAt, ${SUMS}
     ${PAID_TURNS} AND turns.id IN ${PICKED}
     GROUP BY members.id, model, priced_by, taskTeam, started_at / 900000`,
    ...[scope.since, scope.team, JSON.stringify(turnIds)],
  );
}

/** What became of the tasks that a member or a model worked on last. */
export interface Outcomes {
  landed: number;
  failed: number;
  /** Those that landed with no second round. */
  firstRound: number;
}

export type NamedOutcomes = Outcomes & Pick<CostRow, "name" | "team">;

const FAILURES = [...WORK_FAILURES, "timeout", "provider_error"].map((kind) => `'${kind}'`);
const HAS_FAILED = `turns.error_kind IN (${FAILURES}) OR EXISTS (SELECT 1 FROM rounds
  WHERE rounds.turn_id = turns.id AND json ->> 'failure' IS NOT NULL)`;

/**
 * A task has a session on each line that it was given to, and the last turn of each says which
 * member and model that was. The task's own session has its outcome, and one that it was taken from
 * has failed if that turn or its round did. What a person stopped, dropped or had revised is no failure.
 */
export function taskOutcomes(
  store: Store,
  query: CostScope & { by: "member" | "model"; tasks?: number[] },
): NamedOutcomes[] {
  const { name, team } = GROUPS[query.by];
  const [which, picked] = query.tasks
    ? [`IN ${PICKED}`, [JSON.stringify(query.tasks)]]
    : ["IS NOT NULL", []];
  return store.all(
    `WITH last AS (
       SELECT turns.member_id, turns.task_id, ${name} AS name, ${team} AS team,
         ${HAS_FAILED} AS has_failed,
         (SELECT count(DISTINCT member_id) FROM turns AS other
           WHERE other.task_id = turns.task_id AND kind = 'task' AND ${IS_PAID}) AS hands
       ${PAID_TURNS} AND turns.id IN (SELECT max(id) FROM turns
         WHERE task_id ${which} AND kind = 'task' AND ${IS_PAID} GROUP BY task_id, member_id)),
     ends AS (
       SELECT last.name, last.team, hands = 1 AND rounds <= 1 AS is_first,
         CASE WHEN tasks.member_id IS NOT last.member_id THEN iif(has_failed, 'failed', '')
           WHEN state = 'landed' THEN state
           WHEN state = 'failed' AND NOT stopped THEN state ELSE '' END AS outcome
       FROM last JOIN tasks ON tasks.id = last.task_id)
     SELECT name, team, sum(outcome = 'landed') AS landed, sum(outcome = 'failed') AS failed,
       sum(outcome = 'landed' AND is_first) AS firstRound FROM ends GROUP BY name, team`,
    ...[query.since, query.team, ...picked],
  );
}

export function costDetails(store: Store, scope: CostScope): CostDetail[] {
  return store.all(
    `SELECT members.alias AS member, model, priced_by AS pricedBy, paid_by AS paidBy,
       stand_in AS standIn, count(*) AS turns, sum(cost_usd) AS costUsd
     ${PAID_TURNS} AND (priced_by IS NOT NULL OR paid_by IS NOT NULL OR stand_in IS NOT NULL)
     GROUP BY members.id, model, priced_by, paid_by, stand_in`,
    ...[scope.since, scope.team],
  );
}

/** What a turn cost, with the calls that it made and the reviews of its work. */
export function costWithCalls(
  store: Store,
  turnId: number,
): TurnCost {
  return store.all<TurnCost>(
    `WITH RECURSIVE below (id) AS (SELECT ?
       UNION SELECT turns.id FROM below JOIN turns ON turns.id > below.id
         AND below.id IN (parent_id, follows_id))
     SELECT sum(cost_usd) AS costUsd, coalesce(max(cost_estimated), 0) AS costEstimated
     FROM below JOIN turns USING (id)`,
    turnId,
  )[0];
}

/** What some turns cost, with their calls and reviews. It is null if none of them told. */
export function costOfTurns(store: Store, turnIds: readonly number[]): number | null {
  const costs = turnIds.flatMap((id) => costWithCalls(store, id).costUsd ?? []);
  return costs.length > 0 ? Number(costs.reduce((sum, usd) => sum + usd).toFixed(9)) : null;
}
