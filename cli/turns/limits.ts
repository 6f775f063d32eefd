import type { TimeLimits } from "../../team/programs/runtime/mod.ts";
import type { Arguments } from "../arguments.ts";

export const TIME_FLAGS = {
  "timeout": { value: "DURATION", help: "End a turn that takes longer" },
  "idle-timeout": { value: "DURATION", help: "End a turn that is silent for longer (default 8h)" },
};

export const CAP_FLAGS = {
  "budget": { value: "USD", help: "Stop at this cost, teammates' included" },
  "max-turns": { value: "N", help: "Start no more turns than this, teammates' included" },
};

export function timeLimitsIn(args: Arguments<keyof typeof TIME_FLAGS>): TimeLimits {
  return { timeoutMs: args.timeLimit("timeout"), idleTimeoutMs: args.timeLimit("idle-timeout") };
}

export function capsIn(
  args: Arguments<keyof typeof CAP_FLAGS>,
): { maxUsd?: number; maxTurns?: number } {
  return { maxUsd: args.dollars("budget"), maxTurns: args.count("max-turns") };
}
