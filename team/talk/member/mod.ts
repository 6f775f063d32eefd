/** What can be done to one member: seed, refresh, stop, open in a terminal, diff and merge. */
export { runForMember, runSetUpForMember } from "./run_command.ts";
export { earlierSession, refreshMember, type Seeded, type SeedPlan } from "./seed.ts";
export { type SeededTeam, type SeedRequest, seedTeam } from "./seed_team.ts";
export { type Steered, steerMember } from "./steer.ts";
export { stopMember } from "./stop.ts";
export { findMemberToStop } from "./stop_address.ts";
export { stopEverything, stopTaskRun } from "./stop_runs.ts";
export { isActive, liveTaskRun, stopTasks } from "./stop_tasks.ts";
export { openTerminal } from "./terminal.ts";
export { followWork, mergeWork, syncWork, workOf } from "./worktree_work.ts";
