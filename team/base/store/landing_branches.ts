/** The branches that teams' tasks land on, and what lmctl last knew of each. */
import { isPublished } from "./pull_requests.ts";
import type { Store } from "./store.ts";
import { taskById, type TaskRow } from "./tasks.ts";

export interface BranchKey {
  team: string;
  checkout: string;
  name: string;
}

export interface BranchRow extends BranchKey {
  /** The full name of its base, or a commit. It is `HEAD` until a run has begun on a branch. */
  baseRef: string;
  /** Where `HEAD` was when the person last gave `--base`. */
  acceptedHead: string | null;
  /** The commit that the base was at when a run last rebuilt the branch. */
  builtOn: string | null;
  /** The commits for which the tasks' rows are known to be right. */
  seenJson: string | null;
  /** A rebuild's outcome, from just before the branch moves until the tasks' rows have it. */
  moveJson: string | null;
  /** Why a run couldn't drop the tasks that it was last asked to. */
  dropErrorJson: string | null;
}

const COLUMNS = {
  baseRef: "base_ref",
  acceptedHead: "accepted_head",
  builtOn: "built_on",
  seenJson: "seen_json",
  moveJson: "move_json",
  dropErrorJson: "drop_error_json",
} as const;
const SELECT = `SELECT team, checkout, name, ${
  Object.entries(COLUMNS).map(([field, column]) => `${column} AS ${field}`)
} FROM landing_branches`;
const IS_BRANCH = "team = ? AND checkout = ? AND name = ?";

/** The landing branches of a team or of all teams, the one that a run opened last first. */
export function landingBranches(store: Store, team?: string): BranchRow[] {
  return store.all(`${SELECT} WHERE team = coalesce(?, team) ORDER BY opened_at DESC`, team);
}

export function landingBranchRow(store: Store, { team, checkout, name }: BranchKey): BranchRow {
  return store.all<BranchRow>(`${SELECT} WHERE ${IS_BRANCH}`, team, checkout, name)[0];
}

/** Records that a run has opened a branch, and on which base. */
export function saveBase(
  store: Store,
  { team, checkout, name }: BranchKey,
  { baseRef, acceptedHead }: Pick<BranchRow, "baseRef" | "acceptedHead">,
): void {
  store.run(
    `INSERT INTO landing_branches (team, checkout, name, base_ref, accepted_head, opened_at)
     VALUES (?1, ?2, ?3, ?4, ?5, ?6)
     ON CONFLICT DO UPDATE SET base_ref = ?4, accepted_head = ?5, opened_at = ?6`,
    ...[team, checkout, name, baseRef, acceptedHead, Date.now()],
  );
}

export function updateLandingBranch(
  store: Store,
  { team, checkout, name }: BranchKey,
  change: Partial<Pick<BranchRow, keyof typeof COLUMNS>>,
): void {
  const values: Record<string, string | null> = change;
  const changed = Object.entries(COLUMNS).filter(([field]) => field in values);
  store.run(
    `UPDATE landing_branches SET ${
      changed.map(([, column]) => `${column} = ?`)
    } WHERE ${IS_BRANCH}`,
    ...changed.map(([field]) => values[field]),
    ...[team, checkout, name],
  );
}

/** Gives a default branch to a team, unless it is another's. */
export function claimDefaultBranch(
  store: Store,
  { repository, branch, team }: { repository: string; branch: string; team: string },
): boolean {
  store.run("INSERT OR IGNORE INTO default_branches VALUES (?, ?, ?)", repository, branch, team);
  const sql = "SELECT 1 FROM default_branches WHERE repository = ? AND branch = ? AND team = ?";
  return store.get(sql, repository, branch, team) !== undefined;
}

/** When a task last landed on a branch, and whether one was about to. */
export function lastLanding(
  store: Store,
  { team, checkout, name }: BranchKey,
): { at: number | null; unfinished: number | null } {
  return store.all<{ at: number | null; unfinished: number | null }>(
    `SELECT max(ended_at) FILTER (WHERE state = 'landed') AS at, max(state != 'landed') AS unfinished
     FROM tasks WHERE team = ? AND checkout = ? AND landing_branch = ?
       AND landing_commit IS NOT NULL`,
    ...[team, checkout, name],
  )[0];
}

/** The commit that each task has landed on since a moment, by the commit that it landed as. */
export function landingsSince(
  store: Store,
  { team, checkout, name }: BranchKey,
  since: number,
): Map<string, string> {
  const rows = store.all<{ id: string; parent: string }>(
    `SELECT landing_commit AS id, base_commit AS parent FROM tasks WHERE team = ? AND state = 'landed'
       AND checkout = ? AND landing_branch = ? AND ended_at >= ? AND base_commit IS NOT NULL`,
    ...[team, checkout, name, since],
  );
  return new Map(rows.map(({ id, parent }) => [id, parent]));
}

/** The ids of a team's landed tasks that someone has asked its run to drop. */
export function tasksToDrop(store: Store, team: string): number[] {
  return store.all<{ id: number }>(
    `SELECT id FROM tasks INDEXED BY tasks_to_drop
     WHERE team = ? AND drop_request IS NOT NULL AND state = 'landed'`,
    team,
  ).map(({ id }) => id);
}

/** Why a task is to leave the branch when the next run starts, if it is. */
export function whyLeftOut(store: Store, task: TaskRow): string | undefined {
  if (task.state !== "landed" || task.taken || task.leftOutFor === null) return undefined;
  if (isPublished(store, task.id)) return undefined;
  return `left out when you took ${taskById(store, task.leftOutFor).name}`;
}
