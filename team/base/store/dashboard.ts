import type { Store } from "./store.ts";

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
