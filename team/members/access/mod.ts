/** The grants that an operator has confirmed. */
export {
  confirmedCommands,
  confirmGrants,
  grantAskedBy,
  grantFor,
  type NotableGrant,
  noteUse,
  recordedGrant,
  recordGrant,
  refuseUnconfirmed,
  refuseUnknownCheck,
} from "./confirmed_grants.ts";
export { instructionsOf } from "./instructions.ts";
export { refuseOtherCheckout } from "./other_checkout.ts";
export { displacedLogin, providerSetup } from "./provider_setup.ts";
