/** Holds a member for a turn, waits for a busy one, and cleans up after a crash. */
export { isUpTheChain } from "./call_chain.ts";
export { type Claim, claimMember, type ClaimOptions } from "./claim.ts";
export { diedError } from "./crash_recovery.ts";
export { holderAmong, liveTurns, liveWaits } from "./holder.ts";
export { Wait } from "./wait.ts";
export { stoppingItsGits } from "./stop_git.ts";
