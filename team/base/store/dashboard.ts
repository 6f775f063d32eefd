import type { Store } from "./store.ts";
import type { TaskState } from "./tasks.ts";

export function addTokenHash(store: Store, hash: string, expiresAt: number): void {
  store.run("INSERT INTO dashboard_tokens (hash, expires_at) VALUES (?, ?)", hash, expiresAt);
}

export function hasTokenHash(store: Store, hash: string): boolean {
  const sql = "SELECT 1 FROM dashboard_tokens WHERE hash = ? AND expires_at > ?";
  return store.get(sql, hash, Date.now()) !== undefined;
}

/** Removes the tokens that expire by some moment, and gives their number. */
export function removeTokenHashes(store: Store, expiringBy: number): number {
  return store.run("DELETE FROM dashboard_tokens WHERE expires_at <= ?", expiringBy);
}

/** A request that was begun. It has no answer until it has succeeded. */
export function pageRequest(store: Store, key: string): { answer: string | null } | undefined {
  return store.get("SELECT answer_json AS answer FROM dashboard_requests WHERE key = ?", key);
}

export function savePageRequest(store: Store, key: string, answer?: string): void {
  const sql = "REPLACE INTO dashboard_requests (key, at, answer_json) VALUES (?, ?, ?)";
  store.run(sql, key, Date.now(), answer);
}

export function removePageRequest(store: Store, key: string): void {
  store.run("DELETE FROM dashboard_requests WHERE key = ?", key);
}

export function removePageRequestsBefore(store: Store, at: number): void {
  store.run("DELETE FROM dashboard_requests WHERE at < ?", at);
}

/** The ids of the things that needed the user, who chose to leave them. */
export function dismissedKeys(store: Store): Set<string> {
  return new Set(store.all<{ key: string }>("SELECT key FROM dismissals").map(({ key }) => key));
}

export function addDismissal(store: Store, key: string): void {
  store.run("REPLACE INTO dismissals (key, at) VALUES (?, ?)", key, Date.now());
}

/** When a member and its tasks, or anyone, last ended a turn that cost something today. */
export function lastSpentAt(
  store: Store,
  { team, member }: { team: string | null; member?: string },
): number | undefined {
  return store.get<{ at: number | null }>(
    `SELECT max(coalesce(ended_at, started_at)) AS at FROM turns
     JOIN members AS own ON own.id = member_id
     JOIN members AS line ON line.id = coalesce(own.made_from_id, own.id)
     WHERE started_at >= ?1 AND cost_usd > 0 AND (?2 IS NULL OR (line.team = ?2 AND line.alias = ?3))`,
    ...[new Date().setHours(0, 0, 0, 0), team, member],
  )?.at ?? undefined;
}

/** How the turns stood at one moment. */
export interface TurnsSeen {
  lastId: number;
  count: number;
  /** The ids of those whose cost may yet change. */
  open: number[];
  /** The members' teams and aliases, by which sums are named. */
  aliases: string | null;
}

/**
 * How the turns stand. Those that have `changed` are the ones that are new since an earlier look or
 * were open at it, or with no such look all that began since a moment.
 */
export function lookAtTurns(
  store: Store,
  { before, since }: { before?: TurnsSeen; since: number },
): TurnsSeen & { changed: number[] } {
  const [{ json }] = store.all<{ json: string }>(
    `SELECT json_object(
       'lastId', (SELECT coalesce(max(id), 0) FROM turns),
       'count', (SELECT count(*) FROM turns),
       'open', (SELECT json_group_array(id) FROM (SELECT id FROM turns WHERE state = 'running'
         UNION SELECT id FROM meters CROSS JOIN turns ON id = turn_id WHERE json IS NOT NULL)),
       'aliases', (SELECT group_concat(team || ' ' || alias)
         FROM members INDEXED BY members_with_lines WHERE made_from_id IS NULL),
       'changed', (SELECT json_group_array(id) FROM (
         SELECT id FROM turns WHERE ${before ? "id > ?" : "started_at >= ?"} UNION ALL
         SELECT id FROM turns WHERE id IN (SELECT value FROM json_each(?))))) AS json`,
    ...[before?.lastId ?? since, JSON.stringify(before?.open ?? [])],
  );
  return JSON.parse(json);
}

/** The ids of the tasks that some turns worked for. */
export function tasksOfTurns(store: Store, turnIds: readonly number[]): number[] {
  return store.all<{ id: number }>(
    `SELECT DISTINCT task_id AS id FROM json_each(?) CROSS JOIN turns ON turns.id = value
     WHERE task_id IS NOT NULL`,
    JSON.stringify(turnIds),
  ).map(({ id }) => id);
}

/** The ids of one team's tasks or of all. It reads only an index. */
export function taskIdsByState(store: Store, team?: string): Partial<Record<TaskState, number[]>> {
  const rows = store.all<{ state: TaskState; json: string }>(
    `SELECT state, json_group_array(id) AS json FROM tasks
     WHERE ${team === undefined ? "? IS NULL" : "team = ?"} GROUP BY state`,
    team,
  );
  return Object.fromEntries(rows.map(({ state, json }) => [state, JSON.parse(json)]));
}
