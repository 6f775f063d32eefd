/** The grants that an operator has confirmed. */
export {
  confirmGrants,
  grantAskedBy,
  grantFor,
  type NotableGrant,
  noteUse,
  recordedGrant,
  recordGrant,
} from "./confirmed_grants.ts";
