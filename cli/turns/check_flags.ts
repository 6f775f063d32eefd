import { globProblem, readGlobs } from "../../grammar/globs.ts";
import { MAX_ROUNDS } from "../../grammar/values.ts";
import { LmctlError } from "../../team/error.ts";
import type { CheckOptions } from "../../team/work/mod.ts";
import { Arguments } from "../arguments.ts";

export const CHECK_FLAGS = {
  "check": { value: "CMD", help: "A shell command that must pass before the work is done" },
  "review": { value: "MEMBER", help: "Who must approve the work, once the check has passed" },
  "protect": { value: "GLOB,…", help: "Paths that the work may not change" },
  "rounds": { value: "N", help: "The most tries at passing (default 3)" },
};

export function checksIn(args: Arguments<keyof typeof CHECK_FLAGS>): CheckOptions {
  const [globs, rounds] = [args.text("protect"), args.count("rounds")];
  const problem = globs && globProblem(globs);
  if (problem) throw new LmctlError("usage", `--protect is wrong: ${problem}`);
  if (rounds !== undefined && rounds > MAX_ROUNDS) {
    throw new LmctlError("usage", `--rounds is ${rounds}, but must be at most ${MAX_ROUNDS}`);
  }
  return {
    check: args.text("check")?.trim(),
    review: args.text("review")?.trim(),
    protect: globs ? readGlobs(globs) : undefined,
    rounds,
  };
}
