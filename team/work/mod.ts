/** The loop of rounds above the turn, which chats, mail, ops and tasks go through. See `rounds.ts`. */
export { askedChecks, type CheckOptions } from "./ask_checks.ts";
export { Author } from "./author.ts";
export { holdFor } from "./hold.ts";
export { limitedAccounts } from "./limits.ts";
export { findReviewer, runReviews } from "./review.ts";
export type { ReviewMaterial } from "./review_prompt.ts";
export { type Judge, roundJson, runRounds, type Submission } from "./rounds.ts";
export { runWork } from "./run_work.ts";
export type { WorkEvent, WorkRequest, WorkResult } from "./work_request.ts";
