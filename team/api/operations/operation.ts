import type { Json } from "../../../providers/contract.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import type { TurnEvent } from "./results.ts";

export interface Operation<Result> {
  /** Checks the request, which may come from a member, and does what it asks. */
  run(caller: Caller, request: Json, script: Script): Result | Promise<Result>;
  /** Called once the script has the result. */
  arrived?(caller: Caller, result: Result): void;
}

/** The script that waits for a result. */
export interface Script {
  /** Aborts when it hangs up. */
  gone: AbortSignal;
  /** Hears what the turns do, if it asked to. */
  hear?(event: TurnEvent): void;
}
