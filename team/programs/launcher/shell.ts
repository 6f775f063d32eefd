import { dirname, join } from "node:path";
import { ifExists, LmctlError } from "../../error.ts";
import {
  findProgram,
  homeFolder,
  homePath,
  pathOfUrl,
  replaceFile,
  textIfExists,
} from "../../base/platform/mod.ts";
import { ensureLauncher, LAUNCHER, writeLauncher } from "./launcher.ts";

const SHELL = "/bin/sh";

/** The start of the command line that runs the shell, which lmctl may not start by itself. */
export function shellProgram(): string[] {
  const approval = join(homeFolder("bin"), "shell-approval");
  if (textIfExists(approval) !== `${SHELL}\n`) replaceFile(approval, `${SHELL}\n`, 0o600);
  return [runnableLauncher(), approval, SHELL];
}

/** Where bash is, if this machine has it. A short PATH doesn't hide the system's own. */
export function findBash(): string | undefined {
  return ["/bin/bash", "/usr/bin/bash"].find((path) => ifExists(() => Deno.statSync(path))) ??
    findProgram("bash");
}

/** Deno looks for the programs that may be run once, when the process starts. */
function runnableLauncher(): string {
  const main = Deno.mainModule;
  const beside = main.startsWith("file:") ? join(dirname(pathOfUrl(main)), LAUNCHER) : undefined;
  for (const path of [beside, findProgram(LAUNCHER)]) {
    if (path && ifExists(() => Deno.statSync(path)) && mayRun(path)) return path;
  }
  // A program that uses lmctl as a library may have the permission to run anything.
  const own = homePath("bin", LAUNCHER);
  if (mayRun(own)) return ifExists(() => Deno.statSync(own)) ? own : writeLauncher(homePath("bin"));
  const { pathLine } = ensureLauncher();
  throw new LmctlError("not_installed", `Cannot run a command: ${LAUNCHER} wasn't on PATH`, {
    hint: pathLine
      ? `add this to your profile, and try again: ${pathLine}`
      : "it is there now, so try again",
  });
}

function mayRun(command: string): boolean {
  return Deno.permissions.querySync({ name: "run", command }).state === "granted";
}
