import { MAX_ROUNDS } from "../../grammar/values.ts";
import type { CheckOptions } from "../../team/work/mod.ts";
import { Arguments } from "../arguments.ts";

export const CHECK_FLAGS = {
  "check": { value: "CMD", help: "A shell command that must pass before the work is done" },
  "review": { value: "MEMBER", help: "Who must approve the work, once the check has passed" },
  "protect": { value: "GLOB,…", help: "Paths that the work may not change" },
  "rounds": { value: "N", help: "The most tries at passing (default 3)" },
};

export function checksIn(args: Arguments<keyof typeof CHECK_FLAGS>): CheckOptions {
  return {
    check: args.text("check")?.trim(),
    review: args.text("review")?.trim(),
    protect: args.globs("protect"),
    rounds: args.count("rounds", 1, MAX_ROUNDS),
  };
}
