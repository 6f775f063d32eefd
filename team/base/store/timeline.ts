import type { Store } from "./store.ts";
import { TURN_COLUMNS, type TurnRow } from "./turns.ts";

/** A turn, with the start of what it was sent. */
export interface TimelineRow extends TurnRow {
  preview: string;
}

/**
 * A team's latest turns, those that still run and the calls that it made to other teams, oldest
 * first. Each part stops at `limit`, so the time doesn't grow with the store.
 */
export function timelineRows(store: Store, team: string, limit: number): TimelineRow[] {
  return store.all(
    `WITH mates AS (SELECT id FROM members WHERE team = ?1),
     own AS (
       SELECT turns.id FROM mates CROSS JOIN turns WHERE turns.id IN
         (SELECT id FROM turns WHERE member_id = mates.id ORDER BY started_at DESC LIMIT ?2)
       ORDER BY turns.id DESC LIMIT ?2),
     running AS (SELECT id FROM turns INDEXED BY turns_running
       WHERE state = 'running' AND member_id IN mates),
     outgoing AS (
       SELECT id FROM (SELECT id, sender_id, member_id FROM turns ORDER BY id DESC LIMIT ?2)
       WHERE sender_id IN mates AND member_id NOT IN mates)
     SELECT ${TURN_COLUMNS}, coalesce(substr(prompt, 1, 200), '') AS preview FROM turns
     WHERE id IN (SELECT id FROM own UNION SELECT id FROM running UNION SELECT id FROM outgoing)
     ORDER BY id`,
    ...[team, limit],
  );
}
