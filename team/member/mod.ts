/** What can be done to one member: seed, refresh, stop, open in a terminal, diff and merge. */
export {
  earlierSession,
  planSeed,
  refreshMember,
  type Seeded,
  seedMember,
  type SeedPlan,
  type SessionOptions,
} from "./seed.ts";
export { stopMember } from "./stop.ts";
export { openTerminal } from "./terminal.ts";
export { mergeWork, syncWork, workOf } from "./worktree_work.ts";
