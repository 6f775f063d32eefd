/** Runs a command, or the repository's hooks, on a commit in a clean checkout here or elsewhere. */
export { CleanCheckouts, removeDeadCheckouts } from "./clean_checkouts.ts";
export { isUsersOwnSetUp } from "./own_set_up.ts";
export type { Job, JobListener, JobResult, Runner } from "./runner.ts";
export { wasLostInCommand } from "./slots.ts";
export { refuseChoiceOfMember } from "./choice.ts";
export { tryRunners } from "./try_runners.ts";
export { openRunners, type Runners } from "./runners.ts";
