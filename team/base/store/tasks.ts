import { IS_INCOMPLETE } from "./budgets.ts";
import type { ErrorKind } from "../../error.ts";
import { Store } from "./store.ts";

/** For SQL's `IN`: the states of a task that has ended without failing. */
export const ENDED_STATES = "'landed', 'unchanged', 'dropped'";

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
  /** The number of the issue that it came from, which its commit closes. */
  issue: number | null;
  state: TaskState;
  stopRequested: number;
  /** Its side session, once it has started. */
  memberId: number | null;
  /** The ids of the members that had it before, as JSON, and whether `--escalate` has moved it. */
  earlierLinesJson: string;
  escalated: number;
  /** The last commit of its agent's that was read for a message. */
  agentsHead: string | null;
  /** Tells its folder and its refs from those of any other task, in any `LMCTL_HOME`. */
  folderKey: string;
  /** Its folder, for as long as it has one. */
  worktree: string | null;
  /** Its latest candidate, the ref that holds that, and the commit that it is a change to. */
  candidate: string | null;
  branch: string | null;
  baseCommit: string | null;
  /** The round whose turn gave that candidate. That turn isn't paid for again. */
  candidateRound: number | null;
  /** Its files, if a run of format 2 was cut off while a check was writing in its folder. */
  treeToRestore: string | null;
  checkout: string | null;
  landingBranch: string | null;
  /** Written before the branch moves, so that a crash in between can't land it twice. */
  landingCommit: string | null;
  /** The commit that it last landed as, while it is in any other state. */
  earlierCommit: string | null;
  /** That commit's round, if it has left the branch. It is null while the commit is being revised. */
  approvedRound: number | null;
  /** Where its branch's base was when it landed. */
  baseAtLanding: string | null;
  /** Whether the person has taken that commit, and in which of the base's, once the base has it. */
  taken: number;
  takenIn: string | null;
  /** The id of a task that the person took while they passed this one over. */
  leftOutFor: number | null;
  /** Asks its run to drop it. It is the reason, which may be empty. */
  dropRequest: string | null;
  files: number | null;
  added: number | null;
  removed: number | null;
  rounds: number;
  /** Its rounds that aren't counted: those before the last `task retry`, and lost to conflicts. */
  roundsBefore: number;
  /** Whether a reviewer or a person has agreed that it had nothing to change. */
  accepted: number;
  /**
   * A `TaskVerdict`, of which any part may be missing, and the candidate's `conflicts`. With an
   * `earlierCommit`, `asLanded` has what is put back if that counts again.
   */
  verdictJson: string;
  /** Where its check runs now, and the file that its output goes to. */
  runner: string | null;
  liveLog: string | null;
  /** How many of its checks both failed and passed on the same files. */
  flakes: number;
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
  /** The commit message that its agent gave. */
  message: string | null;
}

/** How a task's latest candidate was judged. */
export interface TaskVerdict {
  /** The check that it passed, and who approved it. */
  check: string | null;
  reviewer: string | null;
  /** The existing tests and the files that run them that it changes, and those that it removes. */
  changedTests: string[];
  removedTests: string[];
  /** Whether the check fails with those files as they were. */
  failsOldTests: boolean;
}

export type NewTaskRow =
  & Pick<TaskRow & TaskTexts, "team" | "name" | "title" | "body" | "afterJson">
  & { forId?: number; checkCommand?: string; addedById?: number; issue?: number };

type Reblocked = Pick<TaskRow, "id" | "state" | "reason">;

const FIELDS = `id team name title afterJson forId checkCommand addedById state stopRequested
  memberId worktree branch baseCommit checkout landingBranch landingCommit files added removed
  folderKey candidate candidateRound treeToRestore rounds roundsBefore accepted verdictJson
  runner liveLog flakes costUsd costEstimated errorKind reason createdAt startedAt endedAt stopped
  earlierLinesJson escalated agentsHead issue
  earlierCommit approvedRound baseAtLanding taken takenIn leftOutFor dropRequest`;
const SELECT = `SELECT ${
  FIELDS.split(/\s+/).map((field) => `${columnOf(field)} AS ${field}`).join(", ")
} FROM tasks`;
const IN_STATES = "state IN (SELECT value FROM json_each(?))";
const NEEDED_TASKS = `json_each(tasks.after_json) AS needed
  CROSS JOIN tasks AS other ON other.team = tasks.team AND other.name = needed.value`;
const IS_LOST = `(other.state IN ('failed', 'blocked', 'dropped')
  OR (other.state = 'unchanged' AND NOT other.accepted))`;

export function addTaskRow(store: Store, task: NewTaskRow): number {
  const folderKey = crypto.randomUUID().slice(0, 8);
  const entries = Object.entries({ ...task, folderKey, createdAt: Date.now() });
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

export function taskTexts(store: Store, id: number): TaskTexts {
  const sql = "SELECT body, note, feedback, reply, message FROM tasks WHERE id = ?";
  return store.all<TaskTexts>(sql, id)[0];
}

export function verdictOfTask({ verdictJson }: TaskRow): TaskVerdict {
  const {
    check = null,
    reviewer = null,
    changedTests = [],
    removedTests = [],
    failsOldTests = false,
  } = JSON.parse(
    verdictJson,
  );
  return { check, reviewer, changedTests, removedTests, failsOldTests };
}

/** The files in which a task's candidate has open conflicts. */
export function conflictsOfTask({ verdictJson }: TaskRow): string[] {
  return JSON.parse(verdictJson).conflicts ?? [];
}

/** A team's tasks, oldest first: all of them, or those in some states. */
export function tasksOfTeam(store: Store, team: string, states?: readonly TaskState[]): TaskRow[] {
  if (!states) return store.many(`${SELECT} WHERE team = ? ORDER BY id`, team);
  const sql = `${SELECT} WHERE team = ? AND ${IN_STATES} ORDER BY id`;
  return store.all(sql, team, JSON.stringify(states));
}

/** A team's tasks that have work, oldest first, but for those that have landed and are taken. */
export function tasksWithWork(store: Store, team: string): TaskRow[] {
  const hasWork = "coalesce(candidate, earlier_commit) IS NOT NULL";
  const sql = `${SELECT} WHERE team = ? AND iif(state = 'landed', NOT taken, ${hasWork})`;
  return store.many(`${sql} ORDER BY id`, team);
}

/** Whether a team has a task in some states that was added by a moment. */
export function hasTasks(
  store: Store,
  team: string,
  { states, addedBy }: { states: readonly TaskState[]; addedBy: number },
): boolean {
  const sql = `SELECT 1 FROM tasks WHERE team = ? AND ${IN_STATES} AND created_at <= ? LIMIT 1`;
  return store.get(sql, team, JSON.stringify(states), addedBy) !== undefined;
}

/** The queued tasks with an open question, or with work that waits for an approval. */
export function queuedTasksWithAsks(store: Store, team: string): TaskRow[] {
  const asking = `SELECT member_id FROM asks
    WHERE state = 'open' AND (kind = 'question' OR subject IS NOT NULL)`;
  // The `+` has SQLite start from the few asks, and not from a long queue.
  const sql = `${SELECT} WHERE +team = ? AND state = 'queued' AND member_id IN (${asking})
    AND id IN (SELECT task_id FROM members WHERE id IN (${asking}))`;
  return store.all(`${sql} ORDER BY id`, team);
}

/**
 * A team's queued tasks, oldest first, but for those that only wait for others to end. A run asks
 * four times a second, so they are read a few at a time, as they are needed.
 */
export function* tasksToConsider(store: Store, team: string): Generator<TaskRow> {
  const isDecided = `SELECT max(${IS_LOST}) OR min(other.state IN ('landed', 'unchanged'))
    FROM ${NEEDED_TASKS}`;
  const sql = `${SELECT} WHERE team = ?1 AND state = 'queued' AND id > ?2
    AND (after_json = '[]' OR (${isDecided})) ORDER BY id LIMIT 16`;
  for (let page = store.all<TaskRow>(sql, team, 0); page.length > 0;) {
    yield* page;
    page = store.all(sql, team, page[page.length - 1].id);
  }
}

/**
 * The tasks that are to be blocked, or queued again, with the reason that each is then to have. They
 * are found one at a time, so what becomes of one counts for those after it.
 */
export function* tasksToReblock(store: Store, team: string): Generator<Reblocked> {
  const cause = `(SELECT 'it needs ' || other.name FROM ${NEEDED_TASKS}
    WHERE ${IS_LOST} ORDER BY needed.key LIMIT 1)`;
  const sql = `SELECT id, state, ${cause} AS reason FROM tasks
    WHERE team = ? AND state = ? AND id > ? AND after_json != '[]'
      AND iif(state = 'blocked', tasks.reason, NULL) IS NOT ${cause} ORDER BY id LIMIT 1`;
  for (const state of ["blocked", "queued"]) {
    const after = (id: number): Reblocked | undefined => store.get(sql, team, state, id);
    for (let task = after(0); task; task = after(task.id)) yield task;
  }
}

/** The tasks that were over before a moment, need nobody, and have candidates that no landing needs. */
export function tasksWithOldCandidates(store: Store, before: number): TaskRow[] {
  return store.all(
    `${SELECT} WHERE candidate IS NOT NULL AND worktree IS NULL AND ended_at < ?
       AND state IN (${ENDED_STATES})
       AND (taken OR coalesce(earlier_commit, landing_commit) IS NULL)`,
    before,
  );
}

/** How many of a team's tasks are in each state. */
export function countTasks(store: Store, team: string): Partial<Record<TaskState, number>> {
  const sql = "SELECT state, count(*) AS n FROM tasks WHERE team = ? GROUP BY state";
  const rows = store.all<{ state: TaskState; n: number }>(sql, team);
  return Object.fromEntries(rows.map(({ state, n }) => [state, n]));
}

/** Sums up what a task's turns, reviews and calls have cost. A part never passes for the whole. */
export function updateTaskCost(store: Store, id: number): void {
  store.run(
    `UPDATE tasks SET (cost_usd, cost_estimated) = (SELECT
       iif(max(${IS_INCOMPLETE}), NULL, round(sum(cost_usd), 9)),
       coalesce(max(cost_estimated), 0) FROM turns WHERE task_id = ?1) WHERE id = ?1`,
    id,
  );
}

/** Field names come from this file's types, never from outside. */
function columnOf(field: string): string {
  return field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}
