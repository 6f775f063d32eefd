/** Looks up runs for a caller. It changes nothing. */
import { basename, dirname, join } from "node:path";
import { isAlive } from "../../base/locks/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import {
  flowJson,
  flowRunById,
  flowRunIn,
  type FlowRunRow,
  recentFlowRuns,
  stepReply,
} from "../../base/store/mod.ts";
import { TEAM_FILE } from "./folder.ts";
import type { FlowSettings } from "./settings.ts";
import { errorOfRun, type FlowError, type FlowState, flowState } from "./state.ts";

export interface RunSummary {
  id: number;
  folder: string;
  task: string;
  startedAt: number;
  running: boolean;
  error: FlowError | null;
}

/** The latest runs, latest first. */
export function listRuns(caller: Caller, limit: number): RunSummary[] {
  return recentFlowRuns(caller.runtime.store, limit).map(summaryOf);
}

export function runById(caller: Caller, id: number): RunSummary | undefined {
  const row = flowRunById(caller.runtime.store, id);
  return row && summaryOf(row);
}

/** How the run in a folder stands, if there is one. */
export function runStateIn(caller: Caller, folder: string): FlowState | undefined {
  return flowState(caller.runtime.store, folder);
}

/** The teamfile of a run's agents. */
export function teamOfRun(caller: Caller, { id, folder }: RunSummary): string {
  const settings: Partial<FlowSettings> = JSON.parse(flowJson(caller.runtime.store, id).settings);
  return settings.teamfile ?? join(folder, TEAM_FILE);
}

/** What a step of a run answered, or "" if it hasn't. */
export function replyOfStep(caller: Caller, run: RunSummary, stepId: string): string {
  return stepReply(caller.runtime.store, [run.id, stepId]) ?? "";
}

/** Whether a flow wrote a teamfile for its own agents. */
export function isFlowTeam(caller: Caller, path: string): boolean {
  return basename(path) === TEAM_FILE &&
    flowRunIn(caller.runtime.store, dirname(path)) !== undefined;
}

function summaryOf(row: FlowRunRow): RunSummary {
  const { id, folder, task, startedAt, owner } = row;
  const running = isAlive(owner);
  return { id, folder, task, startedAt, running, error: errorOfRun(row) };
}
