/** Fetches, installs and loads provider plugins. */
export { type Candidate, fetchPlugin, GIT_URL } from "./fetch.ts";
export { installPlugin, refuseBuiltInName, removePlugin, tryPlugin } from "./install.ts";
export { ensureLauncher, LAUNCHER, programFor } from "./launcher.ts";
export { assertUnchanged, loadPlugin } from "./load.ts";
export { findBash, shellProgram } from "./shell.ts";
export { skeleton } from "./skeleton.ts";
