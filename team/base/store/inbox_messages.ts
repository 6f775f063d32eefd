import type { ReaderRow } from "./inboxes.ts";
import type { Store } from "./store.ts";

/** A message in lionagi's shape, but for `read_by`. An imported one may have more fields. */
export interface InboxMessage {
  id: string;
  from: string;
  /** Names, or `*` for everyone but the sender. */
  to: string[];
  content: string;
  timestamp: string;
  from_op?: string;
}

/** A message with its place in the store. */
export interface StoredInboxMessage {
  seq: number;
  message: InboxMessage;
  /** When each reader read it. An old import doesn't tell when, and has "". */
  readBy: Record<string, string>;
}

const COLUMNS = `seq, json, (SELECT json_group_object(name, read_at)
  FROM (SELECT * FROM inbox_reads WHERE seq = m.seq ORDER BY rowid)) AS reads`;
const AMONG = "reader_id = ?1 AND seq IN (SELECT value FROM json_each(?2))";

/** Adds a message, unread for these readers, and gives its place. */
export function addInboxMessage(
  store: Store,
  inboxId: string,
  { message, readers }: { message: InboxMessage; readers: readonly ReaderRow[] },
): number {
  const seq = store.insert(
    "INSERT INTO inbox_messages (inbox_id, id, sent_at, json) VALUES (?, ?, ?, ?)",
    ...[inboxId, message.id, Date.parse(message.timestamp) || Date.now(), JSON.stringify(message)],
  );
  for (const { id } of readers) {
    store.run("INSERT INTO inbox_unread (reader_id, seq) VALUES (?, ?)", id, seq);
  }
  const sql = "UPDATE inboxes SET messages = messages + 1, used_at = ? WHERE id = ?";
  store.run(sql, Date.now(), inboxId);
  return seq;
}

export function inboxMessageById(
  store: Store,
  inboxId: string,
  id: string,
): StoredInboxMessage | undefined {
  const sql = `SELECT ${COLUMNS} FROM inbox_messages AS m WHERE inbox_id = ? AND id = ?`;
  return store.all<Row>(sql, inboxId, id).map(parseRow)[0];
}

/** A thread, or its last `limit` messages, oldest first. */
export function threadOf(store: Store, inboxId: string, limit = -1): StoredInboxMessage[] {
  const sql =
    `SELECT ${COLUMNS} FROM inbox_messages AS m WHERE inbox_id = ? ORDER BY seq DESC LIMIT ?`;
  return store.all<Row>(sql, inboxId, limit).map(parseRow).reverse();
}

/** A reader's unread messages, oldest first, each with the process that holds it, if any. */
export function unreadOf(
  store: Store,
  readerId: number,
): (StoredInboxMessage & { owner: string | null })[] {
  return store.all<Row & { owner: string | null }>(
    `SELECT ${COLUMNS}, owner FROM inbox_unread JOIN inbox_messages AS m USING (seq)
     WHERE reader_id = ? ORDER BY seq`,
    readerId,
  ).map((row) => ({ ...parseRow(row), owner: row.owner }));
}

/** Says which process holds some unread messages, or with null that none does. */
export function setUnreadOwner(
  store: Store,
  readerId: number,
  { seqs, owner }: { seqs: readonly number[]; owner: string | null },
): void {
  const sql = `UPDATE inbox_unread SET owner = ?3 WHERE ${AMONG}`;
  store.run(sql, readerId, JSON.stringify(seqs), owner);
}

/** Stamps messages as read. An import can name a reader who is no member, and so has no id. */
export function stampRead(
  store: Store,
  reader: { id?: number; name: string },
  { seqs, at }: { seqs: readonly number[]; at: string },
): void {
  const list = JSON.stringify(seqs);
  store.run(
    `INSERT OR IGNORE INTO inbox_reads SELECT seq, ?, ? FROM inbox_messages
     WHERE seq IN (SELECT value FROM json_each(?))`,
    ...[reader.name, at, list],
  );
  store.run(`DELETE FROM inbox_unread WHERE ${AMONG}`, reader.id, list);
}

interface Row {
  seq: number;
  json: string;
  reads: string;
}

function parseRow({ seq, json, reads }: Row): StoredInboxMessage {
  return { seq, message: JSON.parse(json), readBy: JSON.parse(reads) };
}

/** How many messages some of these readers have yet to read. */
export function countUnread(store: Store, readerIds: readonly number[]): number {
  return store.all<{ n: number }>(
    `SELECT count(DISTINCT seq) AS n FROM inbox_unread
     WHERE reader_id IN (SELECT value FROM json_each(?))`,
    JSON.stringify(readerIds),
  )[0].n;
}

/** The ids of the last `limit` messages that a reader has yet to read. */
export function unreadMessageIds(store: Store, readerId: number, limit: number): string[] {
  return store.all<{ id: string }>(
    `SELECT id FROM inbox_unread JOIN inbox_messages USING (seq)
     WHERE reader_id = ? ORDER BY seq DESC LIMIT ?`,
    ...[readerId, limit],
  ).map(({ id }) => id);
}
