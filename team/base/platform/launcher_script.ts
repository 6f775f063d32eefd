import { HAS_INPUT_VARIABLE } from "../../variables.ts";
import { shellWord } from "../../words.ts";

/** A script that runs a command line with its own arguments added. */
export function launcherScript(command: readonly string[], first: readonly string[] = []): string {
  const exec = `exec ${command.map(shellWord).join(" ")} "$@"`;
  return ["#!/bin/sh", NO_UPDATE_CHECK, LOOK_AT_INPUT, ...first, exec, ""].join("\n");
}

/** Otherwise Deno asks its makers' server for its newest version. */
const NO_UPDATE_CHECK = "export DENO_NO_UPDATE_CHECK=1";

/** The shell can tell at once. Deno needs `node:fs` for it, which takes a whole start's time to load. */
const LOOK_AT_INPUT = `if [ -p /dev/stdin ] || { [ -f /dev/stdin ] && [ -s /dev/stdin ]; }
then export ${HAS_INPUT_VARIABLE}=yes; else export ${HAS_INPUT_VARIABLE}=no; fi`;
