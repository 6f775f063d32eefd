/** Where each teamfile was last seen, and giving a team another path. */
import { basename, dirname } from "node:path";
import type { Store } from "./store.ts";

export interface TeamPlace {
  team: string;
  /** Each is a `diskIdentity`, or null if none has been seen. */
  fileId: string | null;
  folderId: string | null;
}

/** A folder that has another path now. */
export interface FolderMove {
  from: string;
  to: string;
}

/** What a file or folder keeps through a rename, and a copy of it lacks. */
export function diskIdentity(path: string): string | undefined {
  try {
    const { ino, birthtime } = Deno.statSync(path);
    // An inode's number is given out again as soon as it is free.
    return ino && birthtime?.getTime() ? `${ino} ${birthtime.getTime()}` : undefined;
  } catch {
    return undefined;
  }
}

export function noteTeamPlace(store: Store, team: string): void {
  store.run(
    `INSERT INTO team_places (team, file_id, folder_id) VALUES (?1, ?2, ?3)
     ON CONFLICT DO UPDATE SET file_id = coalesce(?2, file_id), folder_id = coalesce(?3, folder_id)`,
    ...[team, diskIdentity(team), diskIdentity(dirname(team))],
  );
}

export function isKnownTeam(store: Store, team: string): boolean {
  return store.get("SELECT 1 FROM members WHERE team = ? LIMIT 1", team) !== undefined;
}

/** Every team that the store knows, the one that was used last first. */
export function teamPlaces(store: Store): TeamPlace[] {
  return store.all(
    `SELECT team, file_id AS fileId, folder_id AS folderId
     FROM team_places LEFT JOIN teams ON path = team ORDER BY used_at DESC`,
  );
}

/** The moves of a team's folder, oldest first. */
export function recordedMoves(store: Store, team: string): FolderMove[] {
  const sql = "SELECT moves_json AS json FROM team_places WHERE team = ?";
  return JSON.parse(store.get<{ json: string }>(sql, team)?.json ?? "[]");
}

/** Files under `to` all that is filed under the teamfile `from`. The rest hangs on members' ids. */
export function renameTeam(store: Store, from: string, to: string): void {
  for (
    const table of [
      "members",
      "tasks",
      "task_runs",
      "checks",
      "team_places",
      "default_branches",
      "landing_branches",
      "team_forges",
    ]
  ) {
    store.run(`UPDATE OR REPLACE ${table} SET team = ? WHERE team = ?`, to, from);
  }
  // A path stays `granted` for good. Or else a member could move its team away, write a new file
  // in its place, and have the operator's next call confirm that as a first use.
  store.run(
    `INSERT INTO teams (path, used_at) SELECT ?, used_at FROM teams WHERE path = ?
     ON CONFLICT DO UPDATE SET used_at = excluded.used_at`,
    ...[to, from],
  );
  store.run("UPDATE teams SET used_at = 0 WHERE path = ?", from);
  store.run("UPDATE inboxes SET teamfile = ?, name = ? WHERE teamfile = ?", to, basename(to), from);
  store.run(
    `UPDATE flow_runs SET settings_json = json_set(settings_json, '$.teamfile', ?)
     WHERE settings_json ->> 'teamfile' = ?`,
    ...[to, from],
  );
  noteTeamPlace(store, to);
  store.run("UPDATE team_places SET first_path = coalesce(first_path, ?) WHERE team = ?", from, to);
}

/** The path that a team had before any rename or move. Its landing branch is named after that. */
export function firstPathOf(store: Store, team: string): string {
  const sql = "SELECT first_path AS path FROM team_places WHERE team = ?";
  return store.get<{ path: string | null }>(sql, team)?.path ?? team;
}

/** Records that a team's folder has moved, and takes along the folders of its tasks and flows. */
export function recordFolderMove(store: Store, team: string, move: FolderMove): void {
  const moves = JSON.stringify([...recordedMoves(store, team), move]);
  store.run("UPDATE team_places SET moves_json = ? WHERE team = ?", moves, team);
  const isInside = (path: string): string => `instr(${path} || '/', ?1 || '/') = 1`;
  const moved = (path: string): string => `?2 || substr(${path}, length(?1) + 1)`;
  const inJson = (table: string, column: string, key: string): string => {
    const path = `(${column} ->> '${key}')`;
    return `UPDATE ${table} SET ${column} = json_set(${column}, '$.${key}', ${moved(path)})
      WHERE ${isInside(path)}`;
  };
  const changes = [
    `UPDATE OR REPLACE default_branches SET repository = ${moved("repository")}
     WHERE ${isInside("repository")} AND team = ?3`,
    `UPDATE OR REPLACE landing_branches SET checkout = ${moved("checkout")}
     WHERE ${isInside("checkout")} AND team = ?3`,
    `UPDATE tasks SET checkout = ${moved("checkout")} WHERE ${isInside("checkout")} AND team = ?3`,
    `${inJson("members", "line_json", "sessionDir")} AND team = ?3`,
    `${inJson("flow_runs", "settings_json", "cwd")} AND settings_json ->> 'teamfile' = ?3`,
  ];
  for (const sql of changes) store.run(sql, move.from, move.to, team);
}

/** Notes that a renamed team's grants are on record, if they were at its old path. */
export function keepGrants(store: Store, from: string, to: string): void {
  store.run(
    "UPDATE teams SET granted = 1 WHERE path = ? AND (SELECT granted FROM teams WHERE path = ?)",
    ...[to, from],
  );
}

/** Leaves a team's members with no confirmed grant. */
export function forgetGrants(store: Store, team: string): void {
  store.run("UPDATE members SET grant_json = NULL WHERE team = ?", team);
}

/** Notes that `seed` has mentioned `--local` for a team. Gives false if it already had. */
export function markLocalMentioned(store: Store, team: string): boolean {
  const sql = "UPDATE team_places SET told_of_local = 1 WHERE team = ? AND NOT told_of_local";
  return store.run(sql, team) > 0;
}
