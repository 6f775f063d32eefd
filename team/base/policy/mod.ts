/** The rules for grants, retries and mail, as pure functions. */
export {
  type AskedChecks,
  type Checks,
  checksFor,
  combineChecks,
  DEFAULT_ROUNDS,
  hasChecks,
  stuckReasonIn,
  verdictIn,
} from "./checks.ts";
export {
  agentsMessage,
  commitMessageIn,
  subjectFrom,
  withoutTaskIds,
  withTrailers,
} from "./commit_message.ts";
export {
  cappedBy,
  type Grant,
  lowerAccess,
  mayReadInstructions,
  mayRunCommand,
  widenings,
} from "./grant.ts";
export {
  DEFAULT_PROBE,
  growingPause,
  LEAST_PAUSE_MS,
  nextTry,
  NO_TRIES,
  type RetryRules,
} from "./retry.ts";
export { settlementOf, type TurnEnd } from "./settlement.ts";
