/** What only the dashboard asks. */
import { liveTaskRun } from "../talk/member/mod.ts";
import type { Caller } from "../programs/runtime/mod.ts";
import { addDismissal, draftOfTurn, flowRunIn } from "../base/store/mod.ts";
import { type FlowStatus, flowStatus } from "./runs.ts";

/** Takes something off the list of what needs the user, for as long as it is the same trouble. */
export function dismissNeed(caller: Caller, id: string): void {
  addDismissal(caller.runtime.store, id);
}

/** The state that `status` gives the run in a folder. */
export function outcomeOfRun({ runtime: { store } }: Caller, folder: string): FlowStatus["state"] {
  const run = flowRunIn(store, folder);
  return run ? flowStatus(store, run).state : "unfinished";
}

export function hasTaskRun(caller: Caller, team: string): boolean {
  return liveTaskRun(caller.runtime.store, team) !== undefined;
}

/** The end of what a running turn's member is saying, if it is in the middle of that. */
export function streamingText(caller: Caller, turnId: number): string | undefined {
  return draftOfTurn(caller.runtime.store, turnId);
}
