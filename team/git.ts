import { LmctlError, reasonOf } from "./error.ts";
import { type Finished, runProgram } from "./programs.ts";

/** What a git hook or alias that started lmctl leaves behind. They would point at its repository. */
const INHERITED = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** Runs git in a folder. Looking takes no lock, so it can't fail a member's own `git commit`. */
export function git(
  dir: string,
  args: readonly string[],
  env: Record<string, string> = {},
): Promise<Finished> {
  return runProgram("git", ["--no-optional-locks", "-c", "core.fsmonitor=false", ...args], {
    cwd: dir,
    env: { ...INHERITED, GIT_TERMINAL_PROMPT: "0", ...env },
  });
}

/** Runs git for its output, without the last line end. A failure is an error in git's own words. */
export async function gitOutput(
  dir: string,
  args: readonly string[],
  env?: Record<string, string>,
): Promise<string> {
  const { ok, stdout, stderr } = await git(dir, args, env)
    .catch((thrown) => ({ ok: false, stdout: "", stderr: reasonOf(thrown) }));
  if (ok) return stdout.replace(/\n$/, "");
  throw new LmctlError("invalid", `git ${args[0]} failed in ${dir}: ${(stderr || stdout).trim()}`);
}
