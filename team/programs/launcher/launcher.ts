/**
 * lmctl's permission to run programs is fixed when it is built, so it lists one launcher for the
 * commands of all plugins. Deno forbids rewriting a listed program: the script must never change.
 */
import { delimiter, dirname, isAbsolute, join } from "node:path";
import type { Provider } from "../../../providers/contract.ts";
import { LmctlError } from "../../error.ts";
import {
  findProgram,
  homeFolder,
  homePath,
  isWithin,
  replaceFile,
} from "../../base/platform/mod.ts";
import { shellWord } from "../../words.ts";

export const LAUNCHER = "lmctl-plugin-exec";

const SCRIPT = `#!/bin/sh
# ${LAUNCHER} APPROVAL_FILE COMMAND [ARGUMENT...]
# Starts a command for an lmctl plugin, if it is the one that the approval file names.
if [ $# -ge 2 ] && [ -f "$1" ] && (IFS= read -r approved <"$1" && [ "$approved" = "$2" ]); then
  shift
  exec "$@"
fi
echo "${LAUNCHER}: that command is not approved; see 'lmctl plugin add --help'" >&2
exit 126
`;

/** The start of the command line that runs a plugin's `command`. */
export function programFor({ name, command }: Provider, approval: string): string[] {
  if (command === undefined) return [];
  // Starting it directly fails in the host as any missing CLI does, with its install hint.
  if (!findProgram(command)) return [command];
  if (findProgram(LAUNCHER)) return [LAUNCHER, approval, command];
  // Lint shows only the message, so the cure is in it.
  const cure = findProgram(homePath("bin", LAUNCHER))
    ? `add this to your profile: ${pathLine()}`
    : "`lmctl plugin add` puts it there";
  throw new LmctlError("not_installed", `Plugin "${name}" needs ${LAUNCHER} on PATH; ${cure}`);
}

/**
 * Makes sure that the launcher exists. Gives its path if it was written just now, too late for this
 * process to run, and the line to add if no folder on `PATH` could take it.
 */
export function ensureLauncher(): { written?: string; pathLine?: string } {
  if (findProgram(LAUNCHER)) return {};
  for (const folder of ownFolders()) {
    try {
      return { written: writeLauncher(folder) };
    } catch {
      continue;
    }
  }
  return { written: writeLauncher(homeFolder("bin")), pathLine: pathLine() };
}

/** Writes the launcher into a folder, and gives its path. */
export function writeLauncher(folder: string): string {
  const path = join(folder, LAUNCHER);
  replaceFile(path, SCRIPT, 0o755);
  return path;
}

/** Where the launcher may go: beside lmctl, else the user's own folders, the plainest first. */
function ownFolders(): string[] {
  const home = Deno.env.get("HOME");
  const lmctl = findProgram("lmctl");
  const users = (Deno.env.get("PATH") ?? "").split(delimiter)
    .filter((folder) => home && isAbsolute(folder) && isWithin(folder, home))
    // npx and `npm run` put these on PATH for one command only.
    .filter((folder) => !folder.includes("/node_modules/"))
    .sort((a, b) => a.length - b.length);
  return [...lmctl ? [dirname(lmctl)] : [], ...users];
}

function pathLine(): string {
  return `export PATH=${shellWord(homePath("bin"))}:"$PATH"`;
}
