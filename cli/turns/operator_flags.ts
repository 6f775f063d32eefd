import { DEFAULT_ASK_MS } from "../../team/turn/ask/mod.ts";
import { LmctlError } from "../../team/error.ts";
import { type Caller, isOperator } from "../../team/programs/runtime/mod.ts";
import { Arguments } from "../arguments.ts";
import { waitFlag } from "../command.ts";

/** The flags that say how lmctl reaches its operator, for all that a call sets off. */
export const OPERATOR_FLAGS = {
  "ask": waitFlag("Let members wait for your answers and approvals (default 1h each)"),
  "notify": {
    value: "CMD",
    help: "A shell command that is told of the end, and of failures, caps and requests",
  },
};

/** The caller with what those flags say. A member may not give them. */
export function withOperatorFlags(
  caller: Caller,
  args: Arguments<keyof typeof OPERATOR_FLAGS>,
): Caller {
  if (args.has("notify") && !isOperator(caller)) {
    throw new LmctlError(
      "access_denied",
      "Only a person can give --notify, since it runs a command",
    );
  }
  if (args.has("ask") && !isOperator(caller)) {
    throw new LmctlError("access_denied", "Only a person can give --ask", {
      hint: "leave it out: if the person gave it, it holds for your calls too",
    });
  }
  const askMs = args.duration("ask");
  return {
    ...caller,
    notifyCommand: args.text("notify") ?? caller.notifyCommand,
    askMs: askMs === Infinity ? DEFAULT_ASK_MS : askMs ?? caller.askMs,
  };
}
