/** Makes members' git worktrees. */
export { commitAccess } from "./access.ts";
export { commitWork, wholeSnapshot } from "./commit_work.ts";
export { ensureWorktree } from "./create.ts";
export { diffWorktree, type WorktreeDiff } from "./diff.ts";
export { type Merge, mergeWorktree } from "./merge.ts";
export { branchOf, commitsBehind, headOf, type Position, positionOf } from "./position.ts";
export { followMovedRepository, isGone } from "./repair.ts";
export { syncWorktree } from "./sync.ts";
