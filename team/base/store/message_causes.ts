/** What led to a message, and what was done about it. */
import type { Store } from "./store.ts";

/** How long `mail handle` holds, so that a forgotten one doesn't claim the next day's messages. */
const HANDLING_MS = 60 * 60_000;

/** The message that a member is acting on: its turn's last, or a later one that it said it handles. */
export function messageInHand(store: Store, memberId: number): number | undefined {
  return store.get<{ id: number }>(
    `SELECT id FROM (
       SELECT message_id AS id, since FROM handling WHERE member_id = ?1 AND since > ?2
       UNION ALL
       SELECT (SELECT max(id) FROM messages WHERE turn_id = turns.id), started_at
       FROM turns INDEXED BY turns_running WHERE state = 'running' AND member_id = ?1
     ) WHERE id IS NOT NULL ORDER BY since DESC LIMIT 1`,
    ...[memberId, Date.now() - HANDLING_MS],
  )?.id;
}

export function setHandling(store: Store, memberId: number, messageId: number): void {
  store.run("REPLACE INTO handling VALUES (?, ?, ?)", memberId, messageId, Date.now());
}

/** Notes that a message has been dealt with, so that nobody is handling it any more. */
export function saveAck(store: Store, id: number, note?: string): void {
  const sql = "UPDATE messages SET acked_at = ?, ack_note = coalesce(?, ack_note) WHERE id = ?";
  store.run(sql, Date.now(), note, id);
  store.run("DELETE FROM handling WHERE message_id = ?", id);
}

export function ackOf(store: Store, id: number): { at: number; note: string | null } | undefined {
  const sql = "SELECT acked_at AS at, ack_note AS note FROM messages WHERE id = ? AND acked_at";
  return store.get(sql, id);
}

/** Whether some session is known to hold a message whose turn failed or has yet to be checked. */
export function anySessionHasMessage(store: Store, id: number): boolean {
  const sql = "SELECT 1 FROM messages WHERE id = ? AND json_array_length(heard_in) > 0";
  return store.get(sql, id) !== undefined;
}
