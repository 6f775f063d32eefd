import type { Caps } from "../../team/turn/budget.ts";
import type { TimeLimits } from "../../team/turn/watchdog.ts";
import type { Arguments } from "../arguments.ts";

export const TIME_FLAGS = {
  "timeout": { value: "DURATION", help: "End a turn that takes longer" },
  "idle-timeout": { value: "DURATION", help: "End a turn that is silent for longer (default 8h)" },
};

export const CAP_FLAGS = {
  "budget": { value: "USD", help: "Start no turn once all that this sets off has cost so much" },
  "max-turns": { value: "N", help: "Start no more turns than this, teammates' included" },
};

export function timeLimitsIn(args: Arguments<keyof typeof TIME_FLAGS>): TimeLimits {
  return { timeoutMs: args.duration("timeout"), idleTimeoutMs: args.duration("idle-timeout") };
}

export function capsIn(args: Arguments<keyof typeof CAP_FLAGS>): Caps {
  return { maxUsd: args.dollars("budget"), maxTurns: args.count("max-turns") };
}
