/** Makes members' git worktrees. */
export { commitAccess } from "./access.ts";
export { ensureWorktree } from "./create.ts";
