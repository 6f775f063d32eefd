/** The rules for grants, retries and mail, as pure functions. */
export { cappedBy, type Grant, lowerAccess, widenings } from "./grant.ts";
export { nextTry, NO_TRIES, type Retry, type RetryRules } from "./retry.ts";
export { settlementOf, type TurnEnd } from "./settlement.ts";
