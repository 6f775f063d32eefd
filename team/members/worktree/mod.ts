/** The worktrees of members and of flows' agents: workspaces whose commits are merged as they are. */
export { commitAccess } from "./access.ts";
export { commitWork, wholeSnapshot } from "./commit_work.ts";
export {
  checkoutOf,
  ensureWorktree,
  followMovedRepository,
  openWorktree,
  openWorktreeAround,
} from "./create.ts";
export { diffWorktree, type WorktreeDiff } from "./diff.ts";
export { defaultLandingBranch } from "./landing_branch.ts";
export { type Merge, type MergeRequest, mergeWorktree } from "./merge.ts";
export { branchOf, commitsBehind, headOf, type Position, positionOf } from "./position.ts";
export { syncWorktree } from "./sync.ts";
