/** Folders with a git repository of their own, in which agents work. */
export {
  checkOut,
  ignoredFiles,
  rebaseWorkspace,
  snapshotWorkspace,
  type WorkspaceSnapshot,
} from "./changes.ts";
export { conflictNotice, markConflictsTold } from "./conflicts.ts";
export { copyFiles, filesToCopy } from "./copy_files.ts";
export { createWorkspace, openWorkspace, removeFolder, removeWorkspace } from "./create.ts";
export { shownConfig } from "./furnish.ts";
export { type SetUp, SETUP_TIMEOUT_MS, setUpWorkspace } from "./set_up.ts";
export { type SetUpFiles, setUpPolicy, workspacePolicy } from "./set_up_policy.ts";
export { fillSubmodules } from "./submodules.ts";
export { refName, type Workspace, workspacePath } from "./workspace.ts";
