/** The loop above the turn, which chats, queued mail and flow ops all go through. */
export { askedChecks, type CheckOptions } from "./ask_checks.ts";
export { runCheckCommand } from "./check_command.ts";
export { conflictFailure, runChecks } from "./judge.ts";
export { limitedAccounts } from "./limits.ts";
export { roundJson } from "./round_texts.ts";
export { runWork } from "./run_work.ts";
export type {
  RoundFailure,
  Submission,
  WorkProgress,
  WorkRequest,
  WorkResult,
  WorkStage,
} from "./work_request.ts";
