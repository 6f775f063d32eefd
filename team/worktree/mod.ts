/** Makes members' git worktrees. */
export { commitAccess } from "./access.ts";
export { ensureWorktree } from "./create.ts";
export { conflictNotice, markConflictsTold, unresolvedConflicts } from "./conflicts.ts";
export { defaultLandingBranch, openLandingBranch } from "./landing_branch.ts";
export { removeWorktree } from "./remove.ts";
export { syncWorktree } from "./sync.ts";
