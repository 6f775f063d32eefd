import { LmctlError } from "../../team/error.ts";
import { type Caller, isOperator } from "../../team/runtime/mod.ts";
import { Arguments } from "../arguments.ts";

/** The flags that say how lmctl reaches its operator, for all that a call sets off. */
export const OPERATOR_FLAGS = {
  "notify": { value: "CMD", help: "A shell command that hears of the end, failures and caps" },
};

/** The caller with what those flags say. A member may not give them. */
export function withOperatorFlags(
  caller: Caller,
  args: Arguments<keyof typeof OPERATOR_FLAGS>,
): Caller {
  if (!args.has("notify")) return caller;
  if (isOperator(caller)) return { ...caller, notifyCommand: args.text("notify") };
  throw new LmctlError("access_denied", "Only a person can give --notify, since it runs a command");
}
