/** Keeps a task's worktree up with the landing branch, and free of what isn't its work. */
import { isAncestor, scratchCommit, snapshotTree } from "../../base/git/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import {
  Store,
  taskById,
  type TaskRow,
  updateTask,
  type Worktree,
  worktreeAround,
} from "../../base/store/mod.ts";
import {
  adoptConflicts,
  endCutOffSetUp,
  needsSetUpAgain,
  restoreTree,
  setUpAgain,
  syncWorktree,
} from "../../members/worktree/mod.ts";
import type { Tip } from "./landing_branch.ts";

export interface TaskWorktree {
  task: TaskRow;
  worktree: Worktree;
  /** The line's `setup=`, and the folder that it runs in. */
  setUp: { setup?: string; dir: string };
}

/** Puts a task's work on top of the landing branch, and gives the files that conflict. */
export async function catchUp(
  caller: Caller,
  { task: { id }, worktree, setUp: { setup, dir } }: TaskWorktree,
  tip: Tip,
): Promise<string[]> {
  const { store } = caller.runtime;
  const { baseCommit } = taskById(store, id);
  updateTask(store, id, { judgedTree: null });
  const movedOn = await hasOnlyMovedOn(worktree, baseCommit, tip);
  // If the user took commits off the branch, a plain merge would land them again with this task.
  // A commit that undoes them takes them out of the worktree too.
  const commit = movedOn || baseCommit === null
    ? tip.commit
    : await scratchCommit(worktree, tip.tree, [tip.commit, baseCommit]);
  // A merge that the task left unfinished is its own trouble, and must not stop the whole run.
  await adoptConflicts(worktree);
  const { conflicts } = await syncWorktree(worktree, commit);
  updateTask(store, id, { baseCommit: tip.commit });
  if (setup && await needsSetUpAgain(worktree, tip.commit)) {
    updateTask(store, id, { judgedTree: await snapshotTree(worktree) });
    await setUpAgain(caller, worktree, { setup, dir, commit: tip.commit });
    await undoStrayWrites(store, id);
  }
  return conflicts;
}

/** Takes out of a task's worktree what a check or a repeated set-up has written there. */
export async function undoStrayWrites(store: Store, id: number): Promise<void> {
  const { judgedTree, worktree: path } = taskById(store, id);
  const worktree = worktreeAround(store, path ?? "");
  if (judgedTree === null || !worktree) return;
  await endCutOffSetUp(worktree);
  await restoreTree(worktree, judgedTree);
  updateTask(store, id, { judgedTree: null });
}

/** Whether the branch still holds the commit that a task was on. The user may have rewound it. */
export async function hasOnlyMovedOn(
  worktree: Worktree,
  from: string | null,
  tip: Tip,
): Promise<boolean> {
  return from === null || from === tip.commit || await isAncestor(worktree, from, tip.commit);
}
