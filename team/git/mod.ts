/** Runs git: commits, merges, and what a merge would leave out. */
export { lockRepositories } from "./lock.ts";
export { commitAll, mergeInto } from "./merge.ts";
export { commitsLeftBehind, innerRepositories } from "./omissions.ts";
export { folderOf, git, gitOutput, type GitPlace, STATUS } from "./run_git.ts";
