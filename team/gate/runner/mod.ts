/** Runs a command, or the repository's hooks, on a commit in a clean checkout. */
export { CleanCheckouts, type PoolOptions, removeDeadCheckouts } from "./clean_checkouts.ts";
export { runHooks, tryHooks } from "./hooks.ts";
export { isUsersOwnSetUp } from "./own_set_up.ts";
export type {
  HookFailure,
  HookJob,
  HookResult,
  Job,
  JobListener,
  JobPlace,
  JobResult,
  Runner,
} from "./runner.ts";
export {
  openRunners,
  refuseChoiceOfMember,
  type RunnerCheck,
  type Runners,
  tryRunners,
} from "./runners.ts";
