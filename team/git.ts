import { type Finished, runProgram } from "./programs.ts";

/** What a git hook or alias that started lmctl leaves behind. They would point at its repository. */
const INHERITED = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** Runs git in a folder. Looking takes no lock, so it can't fail a member's own `git commit`. */
export function git(dir: string, args: readonly string[]): Promise<Finished> {
  return runProgram("git", ["--no-optional-locks", "-c", "core.fsmonitor=false", ...args], {
    cwd: dir,
    env: { ...INHERITED, GIT_TERMINAL_PROMPT: "0" },
  });
}
