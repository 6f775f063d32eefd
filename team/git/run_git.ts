import { LmctlError, reasonOf } from "../error.ts";
import { type Finished, runProgram } from "../platform/mod.ts";
import type { Worktree } from "../store/mod.ts";

/** A folder of the user's, or a member's worktree. */
export type GitPlace = string | Worktree;

/** Members can write hooks and monitors, and git would run them outside any sandbox. */
const NO_FOREIGN_CODE = ["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"];

/** Lists each uncommitted file on a line, new ones too whatever `status.showUntrackedFiles` says. */
export const STATUS: readonly string[] = [
  "status",
  "--porcelain",
  "--untracked-files=all",
  "--ignore-submodules=dirty",
];

/** Runs git. Looking takes no lock, so it can't fail a member's own `git commit`. */
export function git(
  place: GitPlace,
  args: readonly string[],
  env: Record<string, string> = {},
): Promise<Finished> {
  // A worktree's own pointers could lead to a config of its member's, and a hook that started
  // lmctl leaves these variables pointing at its repository.
  const worktree = typeof place === "string" ? undefined : place;
  return runProgram("git", ["--no-optional-locks", ...NO_FOREIGN_CODE, ...args], {
    cwd: folderOf(place),
    env: {
      GIT_DIR: worktree?.gitDir,
      GIT_COMMON_DIR: worktree?.commonDir,
      GIT_WORK_TREE: worktree?.path,
      GIT_INDEX_FILE: undefined,
      GIT_TERMINAL_PROMPT: "0",
      ...env,
    },
  });
}

/** Runs git for its output, without the last line end. A failure is an error in git's own words. */
export async function gitOutput(
  place: GitPlace,
  args: readonly string[],
  env?: Record<string, string>,
): Promise<string> {
  const { ok, stdout, stderr } = await git(place, args, env)
    .catch((thrown) => ({ ok: false, stdout: "", stderr: reasonOf(thrown) }));
  if (ok) return stdout.replace(/\n$/, "");
  const said = (stderr || stdout).trim();
  throw new LmctlError("invalid", `git ${args[0]} failed in ${folderOf(place)}: ${said}`);
}

export function folderOf(place: GitPlace): string {
  return typeof place === "string" ? place : place.path;
}
