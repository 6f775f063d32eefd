/** How a run stands, for anyone to ask at any time. It changes nothing. */
import type { ErrorKind } from "../../error.ts";
import { realPath } from "../../base/platform/mod.ts";
import { flowJson, flowRunIn, type FlowRunRow, stepsOf, type Store } from "../../base/store/mod.ts";
import { costOfSteps, newStep, stateOfRun, type StepView, viewOf } from "../run/mod.ts";
import { type Op, type Plan, PLANNING, SYNTHESIS } from "./plan.ts";

export interface FlowState {
  folder: string;
  task: string;
  startedAt: number;
  /** Whether a live process is running it. */
  running: boolean;
  error: FlowError | null;
  /** It is missing until the planner has written it. */
  plan?: Plan;
  /** They are in the plan's order. */
  ops: (Op & StepView)[];
  planning?: StepView;
  synthesis?: StepView;
  /** It is the sum over all the steps whose cost is known. */
  costUsd: number | null;
  costEstimated: boolean;
}

/** What ended a run outside any step, such as before its first op. */
export interface FlowError {
  kind: ErrorKind;
  message: string;
}

/** The run in a folder: its plan, and each op's state, time and cost. */
export function flowState(store: Store, folder: string): FlowState | undefined {
  const run = flowRunIn(store, realPath(folder));
  if (!run) return undefined;
  const running = stateOfRun(run) === "running";
  const plan: Plan | undefined = JSON.parse(flowJson(store, run.id).plan ?? "null") ?? undefined;
  const steps = new Map(stepsOf(store, run.id).map((row) => [row.id, viewOf(store, row, running)]));
  return {
    folder: run.folder,
    task: plan?.task ?? run.task,
    startedAt: run.startedAt,
    running,
    error: errorOfRun(run),
    plan,
    ops: (plan?.ops ?? []).map((op) => ({
      ...op,
      ...steps.get(op.id) ?? viewOf(store, newStep(op.id), running),
    })),
    planning: steps.get(PLANNING),
    synthesis: steps.get(SYNTHESIS),
    ...costOfSteps([...steps.values()]),
  };
}

export function errorOfRun({ errorKind, reason }: FlowRunRow): FlowError | null {
  return errorKind && { kind: errorKind, message: reason ?? "" };
}
