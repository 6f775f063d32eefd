/** Judges commits, and knows nothing of who wrote them. Start at `judge.ts`. */
export { type CheckRecords, passKey, runCheck } from "./check.ts";
export { type GateContext, hidesFindingInHistory, judge } from "./judge.ts";
export { guardProtectedPaths } from "./protect.ts";
export { CheckSlots, type SlotWish } from "./check_slots.ts";
export type { Candidate, Demands, Doubt, Refusal, Verdict } from "./verdict.ts";
