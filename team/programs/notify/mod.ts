/** Runs the operator's `notify` command when something happens that they would want to know. */
export { notify } from "./notify.ts";
