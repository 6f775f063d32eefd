/** The rules for grants, retries and mail, as pure functions. */
export {
  type AskedChecks,
  type Checks,
  checksFor,
  combineChecks,
  DEFAULT_ROUNDS,
  hasChecks,
  verdictIn,
} from "./checks.ts";
export { cappedBy, type Grant, lowerAccess, mayRunCommand, widenings } from "./grant.ts";
export { nextTry, NO_TRIES, type Retry, type RetryRules } from "./retry.ts";
export { settlementOf, type TurnEnd } from "./settlement.ts";
