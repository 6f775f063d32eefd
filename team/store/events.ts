import type { Store } from "./store.ts";

/** How many of a turn's latest events are kept. */
export const EVENTS_KEPT = 200;

/** Something that happened during a turn. A `notice` is lmctl's own. */
export interface TurnEvent {
  at: number;
  type: "text" | "tool" | "denied" | "retry" | "notice";
  text: string;
}

export function addEvents(store: Store, turnId: number, events: readonly TurnEvent[]): void {
  if (events.length === 0) return;
  for (const { at, type, text } of events) {
    const sql = "INSERT INTO events (turn_id, at, type, text) VALUES (?, ?, ?, ?)";
    store.run(sql, turnId, at, type, text);
  }
  store.run(
    `DELETE FROM events WHERE turn_id = ?1 AND id <=
       (SELECT id FROM events WHERE turn_id = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)`,
    ...[turnId, EVENTS_KEPT],
  );
}

/** A turn's events, oldest first. */
export function eventsOfTurn(store: Store, turnId: number): (TurnEvent & { id: number })[] {
  return store.all("SELECT id, at, type, text FROM events WHERE turn_id = ? ORDER BY id", turnId);
}

export function lastEvent(store: Store, turnId: number): TurnEvent | undefined {
  const sql = "SELECT at, type, text FROM events WHERE turn_id = ? ORDER BY id DESC LIMIT 1";
  return store.get(sql, turnId);
}
