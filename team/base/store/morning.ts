/** Sums over a team's tasks, and the landed ones that a person has read and kept. */
import { addDismissal } from "./dashboard.ts";
import { whyLeftOut } from "./landing_branches.ts";
import type { Store } from "./store.ts";
import { taskById, type TaskRow, type TaskState } from "./tasks.ts";
import { IS_PAID } from "./turns.ts";

/** When one of a task's turns was at work. */
export interface TurnSpan {
  owner: string;
  isOpen: number;
  from: number;
  /** For a turn that was cut off, or runs, that is its last sign of life. */
  to: number;
}

/** A mark holds for one revision, whatever commit a rebuild makes of that. */
const IS_KEPT = "('kept:' || folder_key || '-' || rounds) IN (SELECT key FROM dismissals)";

export function markKept(store: Store, { folderKey, rounds }: TaskRow): void {
  addDismissal(store, `kept:${folderKey}-${rounds}`);
}

/** The ids of a team's landed tasks that are neither taken nor kept, or are about to be left out. */
export function unreadTasks(store: Store, team: string): Set<number> {
  const rows = store.all<{ id: number; isKept: number }>(
    `SELECT id, ${IS_KEPT} AS isKept FROM tasks
     WHERE team = ? AND state = 'landed' AND NOT taken AND (NOT isKept OR left_out_for)`,
    team,
  ).filter(({ id, isKept }) => !isKept || whyLeftOut(store, taskById(store, id)));
  return new Set(rows.map(({ id }) => id));
}

/** How many of a team's landed tasks aren't taken, and how many of those `unreadTasks` gives. */
export function countUntaken(store: Store, team: string): { untaken: number; unread: number } {
  const [{ untaken, unkept, leftOut }] = store.all<
    Record<"untaken" | "unkept" | "leftOut", number>
  >(
    `SELECT count(*) AS untaken, count(left_out_for) AS leftOut,
       total(NOT ${IS_KEPT}) AS unkept
     FROM tasks WHERE team = ? AND state = 'landed' AND NOT taken`,
    team,
  );
  return { untaken, unread: leftOut > 0 ? unreadTasks(store, team).size : unkept };
}

/** A team's tasks in some states: those that have ended, the latest first, and then the rest in order. */
export function firstTasks(
  store: Store,
  team: string,
  { states, most = -1 }: { states: readonly string[]; most?: number },
): Pick<TaskRow, "id" | "state">[] {
  return store.all(
    `SELECT id, state FROM tasks
     WHERE team = ? AND state IN (SELECT value FROM json_each(?)) ORDER BY ended_at DESC, id LIMIT ?`,
    ...[team, JSON.stringify(states), most],
  );
}

/** The names of the tasks that come after one, and that have landed or are yet to start. */
export function tasksAfter(store: Store, { team, name }: TaskRow): string[] {
  return store.all<{ name: string }>(
    `SELECT name FROM tasks WHERE team = ? AND after_json != '[]' AND NOT taken
       AND state IN ('queued', 'landed') AND ? IN (SELECT value FROM json_each(after_json))
     ORDER BY id`,
    ...[team, name],
  ).map(({ name }) => name);
}

/** How many of a team's tasks have come to each end since a moment. */
export function countEnds(
  store: Store,
  team: string,
  since: number,
): Partial<Record<TaskState, number>> {
  const sql = "SELECT state, count(*) AS n FROM tasks WHERE team = ? AND ended_at >= ? GROUP BY 1";
  const rows = store.all<{ state: TaskState; n: number }>(sql, team, since);
  return Object.fromEntries(rows.map(({ state, n }) => [state, n]));
}

/** What is known so far of a task's cost, if its own sum is behind. */
export function costSoFar(store: Store, id: number): number | null {
  return store.get<{ usd: number }>(
    `SELECT (SELECT round(sum(cost_usd), 9) FROM turns WHERE task_id = tasks.id) AS usd
     FROM tasks WHERE id = ? AND started_at IS NOT NULL AND (ended_at IS NULL OR cost_usd IS NULL)
       AND usd > coalesce(cost_usd, 0)`,
    id,
  )?.usd ?? null;
}

/** The turns of a task, of its reviewers and of those that it called, oldest first. */
export function spansOfTask(store: Store, taskId: number): TurnSpan[] {
  return store.all(
    `SELECT owner, state = 'running' AS isOpen, started_at AS "from",
       iif(ended_at IS NULL OR (state = 'error' AND error_kind = 'interrupted' AND NOT stopped),
         coalesce((SELECT max(at) FROM events WHERE turn_id = turns.id), started_at),
         ended_at) AS "to"
     FROM turns WHERE task_id = ? AND ${IS_PAID} ORDER BY started_at`,
    taskId,
  );
}
