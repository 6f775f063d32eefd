import type { ErrorKind } from "../../error.ts";
import { Store } from "./store.ts";

/** The states in which a `task run` is at work on a task. They only count while that run lives. */
export const ACTIVE_STATES = ["running", "checking", "reviewing", "landing", "waiting"] as const;

export type TaskState =
  | "queued"
  | typeof ACTIVE_STATES[number]
  | "landed"
  | "unchanged"
  | "failed"
  | "blocked"
  | "dropped";

/** A task, without its long texts. */
export interface TaskRow {
  id: number;
  team: string;
  /** The id that people use. */
  name: string;
  title: string;
  /** The names of the tasks that must land first, as JSON. */
  afterJson: string;
  /** The member whose line it must run on. */
  forId: number | null;
  checkCommand: string | null;
  addedById: number | null;
  state: TaskState;
  stopRequested: number;
  /** Its side session, once it has started. */
  memberId: number | null;
  /** The path and branch of its worktree, for as long as it has one. */
  worktree: string | null;
  branch: string | null;
  /** The commit of the landing branch that its work is on top of. */
  baseCommit: string | null;
  /** Its files, while they are being checked. What a check writes is no part of the work. */
  judgedTree: string | null;
  checkout: string | null;
  landingBranch: string | null;
  /** Written before the branch moves, so that a crash in between can't land it twice. */
  landingCommit: string | null;
  files: number | null;
  added: number | null;
  removed: number | null;
  rounds: number;
  /** How many of its rounds came before the last `task retry`. */
  roundsBefore: number;
  /** Whether the turn of its latest round has finished, and only the judging is left. */
  answered: number;
  costUsd: number | null;
  costEstimated: number;
  errorKind: ErrorKind | null;
  /** Whether its interruption was a person's wish. */
  stopped: number;
  /** Why it waits, failed, is blocked or was put back. */
  reason: string | null;
  createdAt: number;
  startedAt: number | null;
  endedAt: number | null;
}

export interface TaskTexts {
  body: string;
  /** What `task retry` added. */
  note: string | null;
  /** What its last round found, which the next turn is told. */
  feedback: string | null;
  reply: string | null;
}

export type NewTaskRow =
  & Pick<TaskRow & TaskTexts, "team" | "name" | "title" | "body" | "afterJson">
  & { listKey?: string; forId?: number; checkCommand?: string; addedById?: number };

const FIELDS = `id team name title afterJson forId checkCommand addedById state stopRequested
  memberId worktree branch baseCommit checkout landingBranch landingCommit files added removed
  judgedTree rounds roundsBefore answered costUsd costEstimated errorKind reason createdAt
  startedAt endedAt stopped`;
const SELECT = `SELECT ${
  FIELDS.split(/\s+/).map((field) => `${columnOf(field)} AS ${field}`).join(", ")
} FROM tasks`;
const IN_STATES = "state IN (SELECT value FROM json_each(?))";

export function addTaskRow(store: Store, task: NewTaskRow): number {
  const entries = Object.entries({ ...task, createdAt: Date.now() });
  const columns = entries.map(([field]) => columnOf(field));
  const sql = `INSERT INTO tasks (${columns}) VALUES (${columns.map(() => "?")})`;
  return store.insert(sql, ...entries.map(([, value]) => value));
}

export function updateTask(store: Store, id: number, change: Partial<TaskRow & TaskTexts>): void {
  const entries = Object.entries(change);
  const sql = `UPDATE tasks SET ${entries.map(([field]) => `${columnOf(field)} = ?`)} WHERE id = ?`;
  store.run(sql, ...entries.map(([, value]) => value), id);
}

export function taskById(store: Store, id: number): TaskRow {
  return store.all<TaskRow>(`${SELECT} WHERE id = ?`, id)[0];
}

export function taskNamed(store: Store, team: string, name: string): TaskRow | undefined {
  return store.get(`${SELECT} WHERE team = ? AND name = ?`, team, name);
}

/** The name of the task that was added from an item of a list, if one was. */
export function taskListedAs(store: Store, team: string, key: string): string | undefined {
  const sql = "SELECT name FROM tasks WHERE team = ? AND list_key = ?";
  return store.get<{ name: string }>(sql, team, key)?.name;
}

export function taskTexts(store: Store, id: number): TaskTexts {
  return store.all<TaskTexts>("SELECT body, note, feedback, reply FROM tasks WHERE id = ?", id)[0];
}

/** A team's tasks, oldest first: all of them, or those in some states. */
export function tasksOfTeam(store: Store, team: string, states?: readonly TaskState[]): TaskRow[] {
  if (!states) return store.all(`${SELECT} WHERE team = ? ORDER BY id`, team);
  const sql = `${SELECT} WHERE team = ? AND ${IN_STATES} ORDER BY id`;
  return store.all(sql, team, JSON.stringify(states));
}

export function queuedTasksWithQuestions(store: Store, team: string): TaskRow[] {
  const asking = "SELECT member_id FROM asks WHERE state = 'open' AND kind = 'question'";
  const sql = `${SELECT} WHERE team = ? AND state = 'queued' AND member_id IN (${asking})`;
  return store.all(`${sql} ORDER BY id`, team);
}

/**
 * A team's queued tasks, oldest first, but for those that only wait for others to end. A run asks
 * four times a second, so they are read a few at a time, as they are needed.
 */
export function* tasksToConsider(store: Store, team: string): Generator<TaskRow> {
  const isDecided = `SELECT max(other.state IN ('failed', 'blocked', 'dropped'))
      OR min(other.state IN ('landed', 'unchanged'))
    FROM json_each(tasks.after_json) AS needed
    CROSS JOIN tasks AS other ON other.team = ?1 AND other.name = needed.value`;
  const sql = `${SELECT} WHERE team = ?1 AND state = 'queued' AND id > ?2
    AND (after_json = '[]' OR (${isDecided})) ORDER BY id LIMIT 16`;
  for (let page = store.all<TaskRow>(sql, team, 0); page.length > 0;) {
    yield* page;
    page = store.all(sql, team, page[page.length - 1].id);
  }
}

/** The queued and blocked tasks that come after others. */
export function dependentTasks(store: Store, team: string): TaskRow[] {
  const waiting = "state IN ('queued', 'blocked') AND after_json != '[]'";
  return store.all(`${SELECT} WHERE team = ? AND ${waiting} ORDER BY id`, team);
}

/** How many of a team's tasks are in each state. */
export function countTasks(store: Store, team: string): Partial<Record<TaskState, number>> {
  const sql = "SELECT state, count(*) AS n FROM tasks WHERE team = ? GROUP BY state";
  const rows = store.all<{ state: TaskState; n: number }>(sql, team);
  return Object.fromEntries(rows.map(({ state, n }) => [state, n]));
}

/** Sums up what a task's turns have cost, with its reviews and the calls that they made. */
export function updateTaskCost(store: Store, id: number): void {
  store.run(
    `UPDATE tasks SET (cost_usd, cost_estimated) = (SELECT round(sum(cost_usd), 9),
       coalesce(max(cost_estimated), 0) FROM turns WHERE task_id = ?1) WHERE id = ?1`,
    id,
  );
}

/** Field names come from this file's types, never from outside. */
function columnOf(field: string): string {
  return field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}
