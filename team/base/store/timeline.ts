import type { Store } from "./store.ts";
import { TURN_COLUMNS, type TurnRow } from "./turns.ts";

/** A turn, with the start of what it was sent. */
export interface TimelineRow extends TurnRow {
  preview: string;
}

/**
 * A team's latest turns, those that still run and the calls that it made to other teams, oldest
 * first. Each task adds sessions to a team, so those are gone through only if other teams have had
 * most of the latest turns.
 */
export function timelineRows(store: Store, team: string, limit: number): TimelineRow[] {
  const isMate = (id: string): string => `(SELECT team FROM members WHERE id = ${id}) = ?1`;
  return store.all(
    `WITH recent AS (SELECT id FROM turns WHERE id > (SELECT max(id) FROM turns) - 4 * ?2
       AND ${isMate("member_id")} ORDER BY id DESC LIMIT ?2),
     mates AS (SELECT id FROM members WHERE team = iif((SELECT count(*) FROM recent) < ?2, ?1, NULL)),
     own AS (
       SELECT turns.id FROM mates CROSS JOIN turns WHERE turns.id IN
         (SELECT id FROM turns WHERE member_id = mates.id ORDER BY started_at DESC LIMIT ?2)
       ORDER BY turns.id DESC LIMIT ?2),
     running AS (SELECT id FROM turns INDEXED BY turns_running
       WHERE state = 'running' AND ${isMate("member_id")}),
     outgoing AS (
       SELECT id FROM (SELECT id, sender_id, member_id FROM turns ORDER BY id DESC LIMIT ?2)
       WHERE ${isMate("sender_id")} AND NOT ${isMate("member_id")})
     SELECT ${TURN_COLUMNS}, coalesce(substr(prompt, 1, 200), '') AS preview FROM turns
     WHERE id IN (SELECT id FROM recent UNION SELECT id FROM own
       UNION SELECT id FROM running UNION SELECT id FROM outgoing)
     ORDER BY id`,
    ...[team, limit],
  );
}
