import type { Store } from "./store.ts";

/** The ids of the last `limit` messages that a reader has yet to read. */
export function unreadMessageIds(store: Store, readerId: number, limit: number): string[] {
  return store.all<{ id: string }>(
    `SELECT id FROM inbox_unread JOIN inbox_messages USING (seq)
     WHERE reader_id = ? ORDER BY seq DESC LIMIT ?`,
    ...[readerId, limit],
  ).map(({ id }) => id);
}
