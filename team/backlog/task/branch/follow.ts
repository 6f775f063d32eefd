/** Brings the tasks' rows into line with git, which alone knows what the person has done. */
import { commitNamed, gitDirIn } from "../../../base/git/mod.ts";
import {
  type BranchKey,
  type BranchRow,
  landingBranches,
  landingBranchRow,
  landingsSince,
  lastLanding,
  type Store,
  taskById,
  type TaskRow,
  tasksOfTeam,
  updateLandingBranch,
  updateTask,
} from "../../../base/store/mod.ts";
import { asError, type LmctlError } from "../../../error.ts";
import { branchOf } from "../../../members/worktree/mod.ts";
import type { Caller } from "../../../programs/runtime/mod.ts";
import { liveTaskRun } from "../../../talk/member/mod.ts";
import { updateBlocked } from "../task_order.ts";
import { recordEarlierMove } from "./branch_move.ts";
import { landedCommitOf, landsOn, type TaskChange } from "./fates.ts";
import { finishLandings } from "./has_landed.ts";
import { type BranchCommit, type Position, readBranch } from "./read_branch.ts";
import { type Changes, changesFor } from "./task_changes.ts";

/** How a branch stands, once the store agrees with it. */
export interface BranchState extends Position {
  commits: BranchCommit[];
}

/**
 * Follows the branches of a team, or of all teams. It costs two short calls of git for each while
 * nothing has moved. With `failed`, one that can't be read doesn't keep the others from it. With
 * `trustsRun`, a branch that only a live run's landings have moved is read once that run has ended.
 */
export async function followBranches(
  { runtime: { store } }: Caller,
  { team, failed, trustsRun }: {
    team?: string;
    trustsRun?: boolean;
    failed?(error: LmctlError): void;
  },
): Promise<void> {
  await Promise.all(
    landingBranches(store, team).map((branch) =>
      follow(store, branch, { mayBeKnown: true, trustsRun }).catch((thrown) => {
        if (!failed) throw thrown;
        failed(asError(thrown));
      })
    ),
  );
}

/** Follows a branch, and gives how it stands. It gives nothing if the base can't be told. */
export function followBranch(store: Store, key: BranchKey): Promise<BranchState | undefined> {
  return follow(store, key, { mayBeKnown: false });
}

async function follow(
  store: Store,
  key: BranchKey,
  { mayBeKnown, trustsRun }: { mayBeKnown: boolean; trustsRun?: boolean },
): Promise<BranchState | undefined> {
  while (gitDirIn(key.checkout)) {
    const branch = landingBranchRow(store, key);
    const { at: landedAt, unfinished } = lastLanding(store, key);
    if (mayBeKnown || unfinished || branch.moveJson !== null) {
      const first = await positionOf(branch);
      if (!first) return;
      if (await recordEarlierMove(store, branch, first.tip)) continue;
      if (unfinished && !liveTaskRun(store, key.team) && await finishLandings(store, key)) continue;
      if (mayBeKnown && JSON.stringify({ ...first, landedAt }) === branch.seenJson) return;
      if (trustsRun && liveTaskRun(store, key.team) && hasOnlyLandings(store, branch, first)) {
        return;
      }
    }

    const tasks = tasksOfTeam(store, key.team).filter((task) =>
      landsOn(task, key) && landedCommitOf(task)
    );
    // git is asked after the store, so a task that is called landed has reached the branch by now.
    const now = await positionOf(branch);
    if (!now) return;
    const seen: Position | undefined = branch.seenJson ? JSON.parse(branch.seenJson) : undefined;
    const { commits, facts } = await readBranch(branch, tasks, { now, seen });
    const changes = await changesFor(branch, { tasks, facts, position: now });
    const seenJson = JSON.stringify({ ...now, landedAt });
    if (mayBeKnown && [...changes].every(([row, changeOf]) => !alters(changeOf(row), row))) {
      // It only saves time, so a store that is locked or full is no reason to wait or to fail.
      store.briefly(() => store.attempt(() => record(store, { ...branch, seenJson }, changes)));
      return;
    }
    if (record(store, { ...branch, seenJson }, changes)) return { ...now, commits };
  }
}

/** Whether the base is where it was last seen, and the branch has since only got tasks' commits. */
function hasOnlyLandings(store: Store, branch: BranchRow, now: Position): boolean {
  const seen: Partial<Position> & { landedAt?: number | null } = JSON.parse(
    branch.seenJson ?? "{}",
  );
  if (!seen.tip || seen.baseRef !== now.baseRef || seen.base !== now.base) return false;
  const parents = landingsSince(store, branch, (seen.landedAt ?? 0) + 1);
  // A landing that isn't on the way down has left the branch, or was rewritten.
  let commit = now.tip;
  for (let left = parents.size; left > 0; left--) commit = parents.get(commit ?? "");
  return commit === seen.tip;
}

async function positionOf({ checkout, name, baseRef }: BranchRow): Promise<Position | undefined> {
  const [base, tip, checkedOut] = await Promise.all([
    commitNamed(checkout, baseRef),
    commitNamed(checkout, `refs/heads/${name}`),
    baseRef === "HEAD" && branchOf(checkout),
  ]);
  // Whoever checks the branch out to read it has taken nothing.
  return base === undefined || checkedOut === name ? undefined : { baseRef, base, tip };
}

/** It gives false if another process has changed the branch's tasks since they were read. */
function record(store: Store, branch: BranchRow, changes: Changes): boolean {
  return store.transaction(() => {
    const rows = [...changes].map(([read, changeOf]) => (
      { read, changeOf, row: taskById(store, read.id) }
    ));
    const { moveJson, builtOn } = landingBranchRow(store, branch);
    const isStale = moveJson !== branch.moveJson || builtOn !== branch.builtOn ||
      rows.some(({ read, row }) =>
        landedCommitOf(read) !== landedCommitOf(row) || read.taken !== row.taken ||
        (read.state === "landed") !== (row.state === "landed")
      );
    if (isStale) return false;
    for (const { row, changeOf } of rows) {
      const change = changeOf(row);
      if (alters(change, row)) updateTask(store, row.id, change);
    }
    updateBlocked(store, branch.team);
    updateLandingBranch(store, branch, { seenJson: branch.seenJson });
    return true;
  });
}

function alters(change: TaskChange, row: TaskRow): boolean {
  const fields: Partial<Record<string, unknown>> = { ...row };
  return Object.entries(change).some(([field, value]) => fields[field] !== value);
}
