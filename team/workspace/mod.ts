/** Folders with a git repository of their own, in which agents work. */
export {
  checkOut,
  collectWork,
  ignoredFiles,
  rebaseWorkspace,
  snapshotWorkspace,
  type WorkspaceSnapshot,
} from "./changes.ts";
export { isDependencyFile } from "./dependency_files.ts";
export { conflictNotice, markConflictsTold, openConflicts } from "./conflicts.ts";
export { copyFiles, filesToCopy } from "./copy_files.ts";
export {
  createWorkspace,
  giveUpWorkspace,
  isGivenUp,
  openWorkspace,
  removeWorkspace,
} from "./create.ts";
export { configLines, keepsLogin, shownConfig } from "./furnish.ts";
export { hold, releaseAll } from "./held_refs.ts";
export { type InnerWork, innerWork, innerWorkError } from "./inner_work.ts";
export { hasLeftOut, mayLeaveOut } from "./left_out.ts";
export { finishMove, moveWorkspace, refuseToReplaceRepositories, setHead } from "./move.ts";
export { followCommits } from "./own_commits.ts";
export { makeFolders } from "./own_repository.ts";
export { type SetUp, SETUP_TIMEOUT_MS, setUpWorkspace } from "./set_up.ts";
export { type SetUpFiles, setUpPolicy } from "./set_up_policy.ts";
export { shareRefs } from "./shared_refs.ts";
export { takeOver } from "./take_over.ts";
export { countUncommitted, takeSnapshot } from "./take_snapshot.ts";
export { afterTurn, beforeTurn } from "./turns.ts";
export { refName, type Workspace, workspacePath } from "./workspace.ts";
