/** The grants that an operator has confirmed. */
export {
  confirmCommand,
  confirmedCommands,
  confirmGrants,
  grantAskedBy,
  grantBeforeUse,
  grantFor,
  noteUse,
  openingNotices,
  refuseUnconfirmed,
  refuseUnknownCheck,
} from "./confirmed_grants.ts";
export { findSetups, withFoundSetup } from "./found_setup.ts";
export { grantNotice, type NotableGrant } from "./grant_notices.ts";
export { instructionsOf } from "./instructions.ts";
export { refuseOtherCheckout } from "./other_checkout.ts";
export { displacedLogin, providerSetup } from "./provider_setup.ts";
export { grantOfCaller, recordedGrant, recordGrant } from "./recorded_grant.ts";
