/** Runs git: snapshots, diffs, commits, merges and branches. */
export { branchTip, moveBranch, refuseCheckedOut, setRef, usableBranchName } from "./branches.ts";
export {
  type ChangedEntry,
  type Changes,
  changesBetween,
  entriesBetween,
  entriesOfCommits,
  patchBetween,
} from "./changes.ts";
export {
  checkSigning,
  committerOf,
  commitTree,
  SCRATCH_MESSAGE,
  scratchCommit,
  treeOf,
} from "./commit.ts";
export { fastForward, undoKilledMerge } from "./fast_forward.ts";
export {
  type Commit,
  commitNamed,
  commitsBetween,
  entriesOfEach,
  existingCommits,
  readCommit,
  sharedAncestor,
} from "./history.ts";
export { filesMatching, matchesGlobs } from "./match_globs.ts";
export {
  foldersAbove,
  LINK_MODE,
  type ListedFile,
  listFiles,
  listIndex,
  listTree,
  SUBMODULE_MODE,
  type TreeFiles,
} from "./list_files.ts";
export { lockRepository, waitForLock } from "./lock.ts";
export {
  ancestry,
  isAncestor,
  mergeBase,
  mergeCommits,
  mergedTree,
  refuseShallow,
  replayTree,
} from "./merge_commits.ts";
export {
  foreignFolder,
  gitDirIn,
  isSparseCheckout,
  lfsFile,
  type Repository,
  repositoryAt,
  settingOf,
} from "./repository.ts";
export {
  folderOf,
  type ForeignFolder,
  git,
  gitFailure,
  gitFields,
  type GitOptions,
  gitOutput,
  type GitPlace,
  nulSeparated,
  startGit,
  STATUS,
} from "./run_git.ts";
export { removeOldScratch, scratchFolder } from "./scratch.ts";
export { asThisWork, stopGitsOn, tellOfGitWaits, withStoppableGit } from "./slow_git.ts";
export {
  copyIndex,
  type LeftOutFile,
  type Snapshot,
  snapshotTree,
  treeOfFiles,
  updateIndex,
} from "./snapshot.ts";
export { type BlobPiece, blobSizes, readBlobs, streamBlobs, writePatch } from "./stream.ts";
export { shareTerminal } from "./terminal.ts";
export { type TreeEntry, treeWith } from "./tree_with.ts";
