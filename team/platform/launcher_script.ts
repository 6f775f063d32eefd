import { shellWord } from "../words.ts";

/** A script that runs a command line with its own arguments added. */
export function launcherScript(command: readonly string[], first: readonly string[] = []): string {
  // Deno reopens a closed output on /dev/null, and mail printed there would count as read.
  const keepClosed = "{ true 9>&1; } 2>/dev/null || exec >/dev/full";
  const exec = `exec ${command.map(shellWord).join(" ")} "$@"`;
  return ["#!/bin/sh", ...first, keepClosed, exec, ""].join("\n");
}
