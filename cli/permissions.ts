/** The scripts and the tests start lmctl with these. */
export { denoArguments, permissionFlags, runtimeFlags } from "../team/supervisor/mod.ts";
