/** Runs git: commits, merges, and what a merge would leave out. */
export { branchTip, moveBranch, refuseCheckedOut, usableBranchName } from "./branches.ts";
export { type Changes, changesBetween, entriesBetween, patchBetween } from "./changes.ts";
export { commitTree, scratchCommit } from "./commit.ts";
export { matchesGlobs } from "./globs.ts";
export { fingerprint } from "./left_out.ts";
export { foldersAbove, listFiles, SUBMODULE_MODE } from "./list_files.ts";
export { lockRepositories, waitForLock } from "./lock.ts";
export { commitAll, mergeInto } from "./merge.ts";
export { ancestry, mergeCommits, mergedTree, openMerge } from "./merge_commits.ts";
export { commitsLeftBehind, innerRepositories } from "./omissions.ts";
export {
  folderOf,
  git,
  gitFields,
  gitOutput,
  type GitPlace,
  nulSeparated,
  STATUS,
} from "./run_git.ts";
export { scratchFolder } from "./scratch.ts";
export { snapshotTree, snapshotWorktree } from "./snapshot.ts";
export {
  type PendingSync,
  removeWorktreeState,
  updateWorktreeState,
  type WorktreeState,
  worktreeState,
} from "./worktree_state.ts";
