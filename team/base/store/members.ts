import type { Store } from "./store.ts";
import { noteTeamPlace } from "./team_places.ts";

/** A member's lasting identity, which outlives changes of alias and session. */
export interface MemberRef {
  id: number;
  /** The teamfile's real path. */
  team: string;
  alias: string;
}

export interface MemberRow extends MemberRef {
  sessionId: string | null;
  /** Whether the teamfile had its line when it was last read. */
  listed: number;
  /** For a side session, the member whose line it is made from. */
  madeFromId: number | null;
  /** With `session=local`, this is its session as JSON. */
  localJson: string | null;
}

const COLUMNS = `id, team, alias, session_id AS sessionId, listed, made_from_id AS madeFromId,
  local_json AS localJson`;

/** Everyone who was ever on a team: those still listed first, then the latest. */
export function membersOfTeam(store: Store, team: string): MemberRow[] {
  return store.all(
    `SELECT ${COLUMNS} FROM members INDEXED BY members_with_lines
     WHERE team = ? AND made_from_id IS NULL ORDER BY listed DESC, id DESC`,
    team,
  );
}

export function memberById(store: Store, id: number): MemberRow {
  return store.all<MemberRow>(`SELECT ${COLUMNS} FROM members WHERE id = ?`, id)[0];
}

/** The members whose line has this session id, in the team that was used last first. */
export function membersOfSession(store: Store, sessionId: string): MemberRow[] {
  return store.all(
    `SELECT ${COLUMNS} FROM members LEFT JOIN teams ON path = team
     WHERE session_id = ? AND listed ORDER BY used_at DESC`,
    sessionId,
  );
}

/** Adds a member that has no id yet, or updates one that has. Gives its id. */
export function saveMember(
  store: Store,
  row: Omit<MemberRow, "id" | "madeFromId" | "localJson"> & { id?: number },
): number {
  const { id, team, alias, sessionId, listed } = row;
  const added = store.insert(
    `INSERT INTO members (id, team, alias, session_id, listed) VALUES (?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE
     SET alias = excluded.alias, session_id = excluded.session_id, listed = excluded.listed`,
    ...[id, team, alias, sessionId, listed],
  );
  return id ?? added;
}

export function grantJson(store: Store, memberId: number): string | undefined {
  const sql = "SELECT grant_json AS json FROM members WHERE id = ?";
  return store.get<{ json: string | null }>(sql, memberId)?.json ?? undefined;
}

export function saveGrantJson(store: Store, memberId: number, json: string): void {
  store.run("UPDATE members SET grant_json = ? WHERE id = ?", json, memberId);
}

export function saveLocalJson(store: Store, memberId: number, json: string): void {
  store.run("UPDATE members SET local_json = ? WHERE id = ?", json, memberId);
}

/** When the latest pruned turn ended: of one member, one team or anyone. 0 if none was pruned. */
export function prunedUntil(store: Store, of: { id?: number; team?: string }): number {
  return store.get<{ at: number | null }>(
    `SELECT max(pruned_until) AS at FROM members
     WHERE (?1 IS NULL OR id = ?1) AND (?2 IS NULL OR team = ?2)`,
    ...[of.id, of.team],
  )?.at ?? 0;
}

export function touchTeam(store: Store, path: string): void {
  store.run(
    "INSERT INTO teams (path, used_at) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET used_at = ?2",
    ...[path, Date.now()],
  );
  noteTeamPlace(store, path);
}

/** Notes that a team's grants are on record. Gives false if they already were. */
export function markTeamGranted(store: Store, path: string): boolean {
  touchTeam(store, path);
  return store.run("UPDATE teams SET granted = 1 WHERE path = ? AND NOT granted", path) > 0;
}

export function isTeamGranted(store: Store, path: string): boolean {
  return store.get("SELECT 1 FROM teams WHERE path = ? AND granted", path) !== undefined;
}

/** The teams that were used since a moment, latest first. A path that its team has left has 0. */
export function teamsUsedSince(store: Store, since: number): { path: string; usedAt: number }[] {
  return store.all(
    "SELECT path, used_at AS usedAt FROM teams WHERE used_at >= max(?, 1) ORDER BY used_at DESC",
    since,
  );
}
