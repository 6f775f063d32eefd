import type { Store } from "./store.ts";

/** A lasting thread, which `lmctl team` calls a team. */
export interface InboxRow {
  id: string;
  name: string;
  /** The real path of the teamfile that it belongs to, if any. */
  teamfile: string | null;
  /** It is written as lionagi writes a moment. */
  createdAt: string;
  messages: number;
  /** The fields of an imported file that mean nothing here, as JSON. */
  extraJson: string;
}

/** A member of an inbox. */
export interface ReaderRow {
  id: number;
  name: string;
  /** In a teamfile's inbox, the member that it follows through a change of alias. */
  memberId: number | null;
  /** Whether that member still has its line. */
  listed: number;
}

const SELECT = `SELECT id, name, teamfile, created_at AS createdAt, messages,
  extra_json AS extraJson FROM inboxes`;
const LATEST_FIRST = "ORDER BY used_at DESC, rowid DESC";

export function addInbox(store: Store, inbox: Omit<InboxRow, "messages">): void {
  store.run(
    `INSERT INTO inboxes (id, name, teamfile, created_at, used_at, extra_json)
     VALUES (?, ?, ?, ?, ?, ?)`,
    ...[inbox.id, inbox.name, inbox.teamfile, inbox.createdAt, Date.now(), inbox.extraJson],
  );
}

/** Every inbox, the one that was written to last first. */
export function allInboxes(store: Store): InboxRow[] {
  return store.all(`${SELECT} ${LATEST_FIRST}`);
}

export function inboxesWith(
  store: Store,
  column: "id" | "name" | "teamfile",
  value: string,
): InboxRow[] {
  return store.all(`${SELECT} WHERE ${column} = ? ${LATEST_FIRST}`, value);
}

export function removeInbox(store: Store, id: string): void {
  const readers = "SELECT id FROM inbox_readers WHERE inbox_id = ?";
  const messages = "SELECT seq FROM inbox_messages WHERE inbox_id = ?";
  store.transaction(() => {
    store.run(`DELETE FROM inbox_unread WHERE reader_id IN (${readers})`, id);
    store.run(`DELETE FROM inbox_reads WHERE seq IN (${messages})`, id);
    store.run("DELETE FROM inbox_messages WHERE inbox_id = ?", id);
    store.run("DELETE FROM inbox_readers WHERE inbox_id = ?", id);
    store.run("DELETE FROM inboxes WHERE id = ?", id);
  });
}

/** Everyone who was ever a member, in the order of joining. */
export function readersOf(store: Store, inboxId: string): ReaderRow[] {
  return store.all(
    `SELECT id, name, member_id AS memberId, listed FROM inbox_readers
     WHERE inbox_id = ? ORDER BY id`,
    inboxId,
  );
}

/** Adds a member. The earlier messages that were meant for it are unread. */
export function addReader(
  store: Store,
  inboxId: string,
  { name, memberId }: { name: string; memberId?: number },
): void {
  const sql = "INSERT INTO inbox_readers (inbox_id, name, member_id) VALUES (?, ?, ?)";
  const id = store.insert(sql, inboxId, name, memberId);
  store.run(
    `INSERT INTO inbox_unread (reader_id, seq)
     SELECT ?1, seq FROM inbox_messages AS m WHERE inbox_id = ?2
       AND EXISTS (SELECT 1 FROM json_each(m.json, '$.to')
         WHERE value = ?3 OR (value = '*' AND m.json ->> '$.from' != ?3))
       AND NOT EXISTS (SELECT 1 FROM inbox_reads WHERE seq = m.seq AND name = ?3)`,
    ...[id, inboxId, name],
  );
}

export function updateReader(store: Store, { id, name, listed }: ReaderRow): void {
  store.run("UPDATE inbox_readers SET name = ?, listed = ? WHERE id = ?", name, listed, id);
}
