/**
 * A side session is made from a member's line, for a task or a review. It has a row among the
 * members, so it has locks, turns and history of its own, but no line in the teamfile.
 */
import { Store } from "./store.ts";

export interface SideSessionRow {
  madeFromId: number;
  alias: string;
  taskId?: number | null;
  /** The values that replace those of the line, as JSON. */
  lineJson: string;
}

/** Adds a side session or changes the one with that alias, and gives its member id. */
export function saveSideSession(store: Store, row: SideSessionRow): number {
  return store.all<{ id: number }>(
    `INSERT INTO members (team, alias, listed, made_from_id, task_id, line_json)
     SELECT team, ?2, 0, id, ?3, ?4 FROM members WHERE id = ?1
     ON CONFLICT DO UPDATE SET task_id = ?3, line_json = ?4 RETURNING id`,
    ...[row.madeFromId, row.alias, row.taskId, row.lineJson],
  )[0].id;
}

export function sideSessionRow(store: Store, memberId: number): SideSessionRow | undefined {
  return store.get(
    `SELECT made_from_id AS madeFromId, alias, task_id AS taskId, line_json AS lineJson
     FROM members WHERE id = ? AND made_from_id IS NOT NULL`,
    memberId,
  );
}

/** The member id of a team's side session, given as `ALIAS/NAME` or as its task's id. */
export function sideSessionNamed(store: Store, team: string, name: string): number | undefined {
  return store.get<{ id: number }>(
    `SELECT member_id AS id FROM tasks WHERE team = ?1 AND name = ?2 AND member_id IS NOT NULL
     UNION ALL SELECT id FROM members
       WHERE team = ?1 AND made_from_id IS NOT NULL AND alias = ?2 COLLATE NOCASE`,
    ...[team, name],
  )?.id;
}

/** Keeps a member's session id in the store. With none, its next turn starts a session. */
export function setMemberSession(store: Store, memberId: number, sessionId?: string): void {
  store.run("UPDATE members SET session_id = ? WHERE id = ?", sessionId, memberId);
}
