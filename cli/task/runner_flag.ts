import { readNames } from "../../grammar/account_values.ts";
import type { Arguments } from "../arguments.ts";

export const RUNNER_FLAG = {
  runner: {
    value: "NAME,…",
    help: "Where set-up, hooks and checks run: local, or runners in config.toml",
  },
};

export function runnersIn(args: Arguments<keyof typeof RUNNER_FLAG>): string[] | undefined {
  const list = args.text("runner");
  return list === undefined ? undefined : readNames(list);
}
