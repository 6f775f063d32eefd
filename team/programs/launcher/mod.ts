/** Starts the shell and plugins' commands, which Deno's scoped permissions don't list. */
export { ensureLauncher, LAUNCHER, programFor } from "./launcher.ts";
export { findBash, shellProgram } from "./shell.ts";
