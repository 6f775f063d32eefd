import { shellWord } from "../words.ts";

/** A script that runs a command line with its own arguments added. */
export function launcherScript(command: readonly string[], first: readonly string[] = []): string {
  const exec = `exec ${command.map(shellWord).join(" ")} "$@"`;
  return ["#!/bin/sh", NO_UPDATE_CHECK, ...first, exec, ""].join("\n");
}

/** Otherwise Deno asks its makers' server for its newest version. */
const NO_UPDATE_CHECK = "export DENO_NO_UPDATE_CHECK=1";
