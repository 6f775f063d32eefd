/** A task's workspace, and the candidates that are taken from it. A candidate outlasts the folder. */
import { dirname } from "node:path";
import { commitNamed, gitOutput, scratchCommit, setRef, treeOf } from "../../../base/git/mod.ts";
import { isGone } from "../../../base/platform/mod.ts";
import {
  conflictsOfTask,
  findWorkspaceState,
  memberById,
  type Store,
  type TaskRow,
  tasksWithOldCandidates,
  updateTask,
  updateWorkspaceState,
  verdictOfTask,
} from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import { teamName } from "../../../members/teamfile/mod.ts";
import type { Caller } from "../../../programs/runtime/mod.ts";
import { claimMember } from "../../../turn/claim/mod.ts";
import {
  checkOut,
  collectWork,
  createWorkspace,
  isGivenUp,
  openWorkspace,
  refName,
  removeWorkspace,
  type Workspace,
  workspacePath,
  type WorkspaceSnapshot,
} from "../../../workspace/mod.ts";
import { judgedAs } from "../branch/fates.ts";

/** A workspace's files as a commit, and the ref that holds that in the user's repository. */
export type Taken = WorkspaceSnapshot & { commit: string; ref: string };

const CANDIDATE_REFS = "refs/lmctl/tasks/";

/** Opens a task's workspace. One that is gone is made again, from the last candidate if there is one. */
export async function openTaskFolder(
  store: Store,
  task: TaskRow,
  { checkout, tip, setUp }: {
    checkout: string;
    tip: string;
    setUp(workspace: Workspace): Promise<void>;
  },
): Promise<Workspace> {
  const existing = task.worktree === null ? undefined : await openWorkspace(task.worktree);
  const path = task.worktree ?? folderOf(task, "task");
  const { baseCommit: base } = task;
  const work = existing ? task.treeToRestore : task.candidate ?? task.branch;
  // Until the work is back in it, a new folder mustn't be taken for the task's.
  if (!existing) updateTask(store, task.id, { worktree: path, checkout, treeToRestore: work });
  const workspace = existing ??
    await createWorkspace({ path, checkout, commit: tip, branch: `task-${refName(task.name)}` });
  if (work !== null && base !== null) {
    const tree = await treeOf(checkout, work);
    // A first set-up that fails stops the run, so it mustn't meet a manifest that the agent broke.
    if (work === task.candidate) await setUp(workspace);
    await checkOut(workspace, { base, tree });
    updateWorkspaceState(workspace, { conflicts: conflictsOfTask(task) });
  }
  updateTask(store, task.id, { treeToRestore: null, checkout });
  return workspace;
}

/** The path of a folder that is a task's own, for its work or for the review of that. */
export function folderOf({ team, name, folderKey }: TaskRow, use: "task" | "review"): string {
  return workspacePath([teamName(team), use, name], folderKey);
}

/** Takes a workspace's files as a candidate, which neither `git gc` nor its agent can then touch. */
export async function takeCandidate(
  task: TaskRow,
  workspace: Workspace,
  round: number,
): Promise<Taken> {
  const snapshot = await collectWork(workspace);
  const { checkout } = workspace;
  const commit = await scratchCommit(checkout, snapshot.tree, [snapshot.base]);
  return { ...snapshot, commit, ref: await holdCandidate(task, { checkout, commit, round }) };
}

async function holdCandidate(
  task: TaskRow,
  { checkout, commit, round }: { checkout: string; commit: string; round: number },
): Promise<string> {
  const ref = candidateRef(task, round);
  await setRef(checkout, ref, { to: commit });
  return ref;
}

function candidateRef({ name, folderKey }: TaskRow, round: number): string {
  return `${CANDIDATE_REFS}${refName(name)}-${folderKey}/${round}`;
}

/**
 * Gives the error if git can't take a folder's files, as when one can't be read. Its agent can mend
 * that. Any other is thrown again.
 */
export function troubleWithFiles(thrown: unknown): LmctlError {
  if (thrown instanceof LmctlError && thrown.kind === "invalid") return thrown;
  throw thrown;
}

/** Keeps a dropped task's files as a candidate and removes its folder, unless no commit can hold them. */
export async function putFolderAway(caller: Caller, task: TaskRow): Promise<void> {
  const { store } = caller.runtime;
  // Taking its session ends an agent that a killed run left at work there.
  using _claim = task.memberId === null ? undefined : await claimMember(
    caller,
    memberById(store, task.memberId),
    { kind: "merge", waitMs: Infinity },
  ).catch(() => undefined);
  const workspace = task.worktree === null ? undefined : await openWorkspace(task.worktree);
  const { checkout, baseCommit, treeToRestore, branch } = task;
  // A folder that was never put right has no work but that, and one that is gone may have a branch.
  const known = workspace ? treeToRestore : task.candidate === null && branch;
  if (known && checkout && baseCommit) {
    const commit = await scratchCommit(checkout, `${known}^{tree}`, [baseCommit]);
    const ref = await holdCandidate(task, { checkout, commit, round: task.rounds });
    updateTask(store, task.id, { candidate: commit, branch: ref, treeToRestore: null });
  } else if (workspace && !await isUneditedLeftover(task, workspace)) {
    const taken = await takeCandidate(task, workspace, task.rounds).catch(troubleWithFiles);
    const keep = (): void => updateWorkspaceState(workspace, { holdsWork: true });
    if (taken instanceof LmctlError) return keep();
    const { commit, ref, base, conflicts, unlandable } = taken;
    const judged = judgedAs(task, { ...verdictOfTask(task), conflicts });
    updateTask(store, task.id, { candidate: commit, branch: ref, baseCommit: base, ...judged });
    // No commit holds what is inside a submodule or another repository.
    if (unlandable) return keep();
  }
  await removeTaskFolder(store, task);
}

/**
 * Whether a task has a folder that only a kill has kept: it is landed, it needed no change, or its
 * commit has left the branch and no round has begun since. A dropped revision's folder may hold work.
 */
export function hasLeftoverFolder(task: TaskRow): boolean {
  const { state, worktree, candidate, earlierCommit, approvedRound, rounds } = task;
  if (worktree === null) return false;
  if (state === "unchanged") return isGivenUp(worktree);
  const isAsItLanded = candidate !== null && candidate === earlierCommit &&
    approvedRound === rounds;
  const isDone = state === "landed" || (state === "dropped" && isAsItLanded);
  return isDone && !findWorkspaceState(worktree)?.holdsWork;
}

/** Such a folder has nothing to add to the task's commit, which the person may since have amended. */
async function isUneditedLeftover(task: TaskRow, workspace: Workspace): Promise<boolean> {
  if (!hasLeftoverFolder(task)) return false;
  const [now, landed] = await Promise.all([
    collectWork(workspace).catch(troubleWithFiles),
    commitNamed(workspace.checkout, candidateRef(task, task.rounds)),
  ]);
  if (now instanceof LmctlError || now.unlandable || !landed) return false;
  return now.tree === await treeOf(workspace.checkout, landed);
}

export async function removeTaskFolder(store: Store, task: TaskRow): Promise<void> {
  const review = folderOf(task, "review");
  if (!isGone(review)) await removeWorkspace(review);
  if (task.worktree !== null) await removeWorkspace(task.worktree);
  updateTask(store, task.id, { worktree: null });
}

/** Lets go of the candidates of tasks that were over before a moment. It gives how many tasks. */
export async function removeOldCandidates(
  store: Store,
  { before, dryRun }: { before: number; dryRun: boolean },
): Promise<number> {
  const tasks = tasksWithOldCandidates(store, before);
  for (const { id, checkout, branch } of dryRun ? [] : tasks) {
    // The record goes first, so that it never names a commit that git has let go of.
    updateTask(store, id, { candidate: null, candidateRound: null, branch: null });
    if (!checkout || isGone(checkout) || !branch?.startsWith(CANDIDATE_REFS)) continue;
    const list = ["for-each-ref", "--format=delete %(refname)", `${dirname(branch)}/`];
    const input = await gitOutput(checkout, list);
    if (input) await gitOutput(checkout, ["update-ref", "--stdin"], { input: `${input}\n` });
  }
  return tasks.length;
}
