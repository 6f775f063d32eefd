/** Makes members' git worktrees. */
export { commitAccess } from "./access.ts";
export { commitWork, treeToLand, wholeSnapshot } from "./commit_work.ts";
export { adoptConflicts, conflictNotice, markConflictsTold, openConflicts } from "./conflicts.ts";
export { checkoutOf, checkoutOfBranch, ensureWorktree } from "./create.ts";
export { diffWorktree, type WorktreeDiff } from "./diff.ts";
export { defaultLandingBranch, openLandingBranch } from "./landing_branch.ts";
export { type Merge, mergeWorktree } from "./merge.ts";
export { branchOf, commitsBehind, headOf, type Position, positionOf } from "./position.ts";
export { removeWorktree } from "./remove.ts";
export { followMovedRepository } from "./repair.ts";
export { endCutOffSetUp, needsSetUpAgain, setUpAgain } from "./set_up.ts";
export { syncWorktree } from "./sync.ts";
export { restoreTree } from "./write_files.ts";
