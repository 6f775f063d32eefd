/** What the checks share. */
import type { Session } from "../../../providers/contract.ts";
import type { Outcome, Subject } from "./test_turn.ts";

/** The session that the first check starts, and the others use. */
export interface Started {
  session: Session;
  model?: string;
  codeWord: string;
}

/** Gives what it saw, or throws what was wrong. */
export type Check = (subject: Subject, started: Started) => Promise<string>;

/** A model takes a while over the first line, and a scripted provider over the second. */
export const LONG_TASK = "Count from 1 to 500, one number a line.\n!sleep 60";
export const STOP_MS = 10_000;

/** The reply of a turn that succeeded. For any other it throws what went wrong. */
export function replyOf({ end, strayed }: Outcome): string {
  if (strayed) throw new Error("it started another session in place of the one to resume");
  if (!end) throw new Error("it ended with no `result` or `failure` event");
  if (end.type === "failure") throw new Error(`${end.kind}: ${end.message}`);
  return end.text;
}
