/** The rules for grants, retries and mail, as pure functions. */
export { cappedBy, type Grant, lowerAccess, widenings } from "./grant.ts";
