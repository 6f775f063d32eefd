/** What happened since a moment, across teams. All of it only reads. */
import type { ErrorKind } from "../../error.ts";
import type { Store } from "./store.ts";
import { hasTrait, IS_PAID, TURN_COLUMNS, type TurnKind, type TurnRow } from "./turns.ts";

/** The conversation that one member had outside tasks and flows. */
export interface ChatRow {
  memberId: number;
  turns: number;
  costUsd: number | null;
  costEstimated: number;
  lastTurnId: number;
  /** The stand-ins that ran any of the turns, as JSON. */
  standInsJson: string;
}

/** A member's own provider or a stand-in, and how many of the member's turns it ran. */
export interface TurnShare {
  name: string;
  turns: number;
}

/** The teams that have tasks. */
export function teamsWithTasks(store: Store): string[] {
  return store.all<{ team: string }>("SELECT DISTINCT team FROM tasks").map(({ team }) => team);
}

/** The kinds of failure of a task's rounds, oldest first. */
export function roundFailuresOfTask(store: Store, taskId: number): ErrorKind[] {
  return store.all<{ kind: ErrorKind }>(
    `SELECT json ->> '$.failure.kind' AS kind FROM rounds
     WHERE task_id = ? AND kind IS NOT NULL ORDER BY id`,
    taskId,
  ).map(({ kind }) => kind);
}

/** The folders of the flows that did anything since a moment, or that a process holds. */
export function flowFoldersSince(store: Store, since: number): string[] {
  return store.all<{ folder: string }>(
    `SELECT folder FROM flow_runs AS run WHERE max(started_at, coalesce(ended_at, 0)) >= ?1
       OR owner IS NOT NULL
       OR EXISTS (SELECT 1 FROM flow_steps WHERE run_id = run.id AND ended_at >= ?1) ORDER BY id`,
    since,
  ).map(({ folder }) => folder);
}

/** The members that had chats or mail since a moment, the latest first. */
export function chatsSince(store: Store, since: number): ChatRow[] {
  return store.all(
    `SELECT member_id AS memberId, count(*) AS turns, round(sum(cost_usd), 9) AS costUsd,
       max(cost_estimated) AS costEstimated, max(id) AS lastTurnId,
       json_group_array(DISTINCT stand_in) FILTER (WHERE stand_in IS NOT NULL) AS standInsJson
     FROM turns WHERE started_at >= ? AND ${hasTrait("conversation")} AND task_id IS NULL
       AND ${IS_PAID} GROUP BY member_id ORDER BY lastTurnId DESC`,
    since,
  );
}

/** The kind of work that a turn is part of. A check or a review is part of the work that it judges. */
export function kindOfWork(store: Store, turn: TurnRow): TurnKind {
  const sql = "SELECT kind FROM turns WHERE id = (SELECT follows_id FROM turns WHERE id = ?)";
  return store.get<{ kind: TurnKind }>(sql, turn.id)?.kind ?? turn.kind;
}

/** The turn whose work a check or a review judges, or else the turn itself. */
export function turnOfWork(store: Store, id: number): TurnRow | undefined {
  return store.get(
    `SELECT ${TURN_COLUMNS} FROM turns
     WHERE id = (SELECT coalesce(follows_id, id) FROM turns WHERE id = ?)`,
    id,
  );
}

/** Who ran a member's turns for its task, or else its chats and mail since a moment, in order. */
export function turnShares(store: Store, memberId: number, since: number): TurnShare[] {
  return store.all(
    `SELECT coalesce(stand_in, provider) AS name, count(*) AS turns FROM turns
     WHERE member_id = ?1 AND started_at >= ?2 AND ${IS_PAID}
       AND iif(task_id IS NULL, ${hasTrait("conversation")},
         task_id = (SELECT task_id FROM members WHERE id = ?1))
     GROUP BY name ORDER BY min(id)`,
    ...[memberId, since],
  );
}

/** The last check or review of a turn's work, or else that turn. */
export function lastTurnOfWork(store: Store, id: number): TurnRow {
  return store.all<TurnRow>(
    `SELECT ${TURN_COLUMNS} FROM turns WHERE (id = ?1 OR follows_id = ?1)
       AND member_id = (SELECT member_id FROM turns WHERE id = ?1)
     ORDER BY started_at DESC, id DESC LIMIT 1`,
    id,
  )[0];
}

/** Whether a message that a turn failed to deliver is back in its lane. */
export function hasQueuedMessage(store: Store, turnId: number): boolean {
  const sql = "SELECT 1 FROM messages WHERE turn_id = ? AND state = 'queued' LIMIT 1";
  return store.get(sql, turnId) !== undefined;
}

/** Who stood in for a member in the tasks that ended since a moment. */
export function standInsOfTasks(store: Store, since: number): { taskId: number; name: string }[] {
  return store.all(
    `SELECT DISTINCT task_id AS taskId, stand_in AS name FROM turns
     WHERE task_id IN (SELECT id FROM tasks WHERE ended_at >= ?) AND stand_in IS NOT NULL`,
    since,
  );
}

/** The latest turns of a member and of the side sessions made from its line, latest first. */
export function recentTurnsOfLine(store: Store, memberId: number, limit: number): TurnRow[] {
  return store.all(
    `SELECT ${TURN_COLUMNS} FROM turns WHERE id IN (
       SELECT id FROM (SELECT id FROM turns WHERE member_id = ?1 ORDER BY started_at DESC LIMIT ?2)
       UNION ALL SELECT turns.id FROM members JOIN turns ON member_id = members.id
         WHERE made_from_id = ?1)
     ORDER BY started_at DESC, id DESC LIMIT ?2`,
    ...[memberId, limit],
  );
}

/** When the side sessions made from a member's line last began a turn. The latest turns mostly tell. */
export function lastSideActivity(store: Store, memberId: number): number | undefined {
  return store.get<{ at: number | null }>(
    `SELECT coalesce(
       (SELECT max(started_at) FROM (SELECT member_id, started_at FROM turns
         ORDER BY started_at DESC LIMIT 100) CROSS JOIN members ON id = member_id
         WHERE made_from_id = ?1),
       (SELECT max((SELECT max(started_at) FROM turns WHERE member_id = members.id))
         FROM members WHERE made_from_id = ?1)) AS at`,
    memberId,
  )?.at ?? undefined;
}
