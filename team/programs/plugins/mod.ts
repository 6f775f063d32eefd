/** Fetches, installs and loads provider plugins. */
export { ensureLauncher, LAUNCHER, programFor } from "../launcher/mod.ts";
export { type Candidate, fetchPlugin, GIT_URL } from "./fetch.ts";
export { installPlugin, refuseBuiltInName, removePlugin, tryPlugin } from "./install.ts";
export { assertUnchanged, loadPlugin } from "./load.ts";
export { skeleton } from "./skeleton.ts";
