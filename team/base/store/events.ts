import type { Store } from "./store.ts";

/** How many of a turn's latest events are kept. */
export const EVENTS_KEPT = 200;

/**
 * Something that happened during a turn. A `notice` is lmctl's own, a `tool_result` has the end of
 * a command's output, and `steered` has a text that the model was given. `asked` and `ask_closed`
 * are the start and the end of the member's wait for a person.
 */
export interface TurnEvent {
  at: number;
  type:
    | "text"
    | "tool"
    | "denied"
    | "retry"
    | "notice"
    | "tool_result"
    | "steered"
    | "asked"
    | "ask_closed";
  text: string;
  /** A `tool_result` has one, if the provider tells. */
  exitCode?: number | null;
}

export function addEvents(store: Store, turnId: number, events: readonly TurnEvent[]): void {
  if (events.length === 0) return;
  for (const { at, type, text, exitCode } of events) {
    const sql = "INSERT INTO events (turn_id, at, type, text, exit_code) VALUES (?, ?, ?, ?, ?)";
    store.run(sql, turnId, at, type, text, exitCode);
  }
  store.run(
    `DELETE FROM events WHERE turn_id = ?1 AND id <=
       (SELECT id FROM events WHERE turn_id = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)`,
    ...[turnId, EVENTS_KEPT],
  );
}

/** A turn's events, oldest first. */
export function eventsOfTurn(store: Store, turnId: number): (TurnEvent & { id: number })[] {
  return store.all(
    "SELECT id, at, type, text, exit_code AS exitCode FROM events WHERE turn_id = ? ORDER BY id",
    turnId,
  );
}

/** The end of what a running turn's member is saying, before that becomes an event or the reply. */
export function draftOfTurn(store: Store, turnId: number): string | undefined {
  return store.get<{ text: string }>("SELECT text FROM drafts WHERE turn_id = ?", turnId)?.text;
}

/** An empty text removes the draft. */
export function saveDraft(store: Store, turnId: number, text: string): void {
  if (text === "") store.run("DELETE FROM drafts WHERE turn_id = ?", turnId);
  else store.run("INSERT OR REPLACE INTO drafts (turn_id, text) VALUES (?, ?)", turnId, text);
}

/** What a turn is doing now. A command's output doesn't say that, so it is left out. */
export function lastEvent(store: Store, turnId: number): TurnEvent | undefined {
  const sql =
    "SELECT at, type, text FROM events WHERE turn_id = ? AND type != 'tool_result' ORDER BY id DESC LIMIT 1";
  return store.get(sql, turnId);
}
