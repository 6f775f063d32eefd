/** Where the work of a task that has landed before goes on from. */
import {
  existingCommits,
  git,
  gitOutput,
  isAncestor,
  replayTree,
  scratchCommit,
} from "../../../base/git/mod.ts";
import { type Store, type TaskRow, taskTexts } from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import { checkOut, snapshotWorkspace, type Workspace } from "../../../workspace/mod.ts";
import { tasksBefore } from "../task_view.ts";
import { isRevision, lacksNeededWork, landsOn } from "./fates.ts";
import { followBranch } from "./follow.ts";

/**
 * The commit that a task's folder is to be built on. For a revision that is the one below its old
 * commit, whose place the whole of its work will take.
 */
export async function commitToBuildOn(
  task: TaskRow,
  { checkout, tip }: { checkout: string; tip: string },
): Promise<string> {
  const { earlierCommit: commit } = task;
  if (!isRevision(task) || task.taken || !commit || !await hasCommit(checkout, tip, commit)) {
    return tip;
  }
  return await gitOutput(checkout, ["rev-parse", `${commit}^`]);
}

/**
 * Once the person has taken a task, its revision is only what differs from the commit that they took.
 * It gives the folder's new base, if that has changed.
 */
export async function leaveOutTaken(
  task: TaskRow,
  workspace: Workspace,
): Promise<string | undefined> {
  const { earlierCommit: commit, takenIn } = task;
  if (!task.taken || !commit) return;
  const { checkout } = workspace;
  const { base, tree } = await snapshotWorkspace(workspace);
  if (await hasCommit(checkout, base, commit) || await hasCommit(checkout, base, takenIn)) return;
  const taken = await replayTree(checkout, { base: `${commit}^`, commit }, `${base}^{tree}`);
  if (taken.conflicts.length > 0) return;
  const withTaken = await scratchCommit(checkout, taken.tree, [base]);
  await checkOut(workspace, { base: withTaken, tree });
  return withTaken;
}

/** Such a revision lands, since its message may be what was to change, but it mustn't seem to be more. */
export async function repeatsOldCommit(
  task: TaskRow,
  { checkout, tree }: { checkout: string; tree: string },
): Promise<boolean> {
  if (!isRevision(task)) return false;
  const old = await git(checkout, ["rev-parse", "--verify", `${task.earlierCommit}^{tree}`]);
  return old.stdout.trim() === tree;
}

/** The round in which a commit that has left the branch comes back, with no turn and no review. */
export function roundOfReturn(store: Store, task: TaskRow): number | undefined {
  const { id, approvedRound, candidateRound } = task;
  const isReturning = approvedRound === candidateRound && taskTexts(store, id).feedback === null;
  return isReturning ? approvedRound ?? undefined : undefined;
}

/** A task mustn't run or land without the work that it needs, which the person may just have removed. */
export async function refuseRemovedWork(
  store: Store,
  task: TaskRow,
  branch: { checkout: string; name: string; tip(): Promise<{ commit: string }> },
): Promise<void> {
  const { checkout, name } = branch;
  for (const needed of tasksBefore(store, task)) {
    if (!landsOn(needed, branch) || needed.state !== "landed" || needed.taken) continue;
    const [{ commit: tip }, { landingCommit }] = [await branch.tip(), needed];
    if (tip === landingCommit || await hasCommit(checkout, tip, landingCommit)) continue;
    await followBranch(store, { team: task.team, checkout, name });
    break;
  }
  if (!lacksNeededWork(store, task)) return;
  throw new LmctlError("interrupted", `Work that it needs has left ${name}`);
}

export async function hasCommit(
  checkout: string,
  tip: string,
  commit: string | null,
): Promise<boolean> {
  return commit !== null && (await existingCommits(checkout, [commit])).size > 0 &&
    await isAncestor(checkout, commit, tip);
}
