/** Runs a command, or the repository's hooks, on a commit in a clean checkout. */
export { CleanCheckouts, type PoolOptions, removeDeadCheckouts } from "./clean_checkouts.ts";
export { type HookFailure, type HookJob, type HookResult, runHooks, tryHooks } from "./hooks.ts";
export { isUsersOwnSetUp } from "./own_set_up.ts";
export type { Job, JobListener, JobResult, Runner } from "./runner.ts";
