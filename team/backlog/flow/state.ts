/** How a run stands, for anyone to ask at any time. It changes nothing. */
import type { ErrorKind } from "../../error.ts";
import { isAlive } from "../../base/locks/mod.ts";
import { realPath } from "../../base/platform/mod.ts";
import {
  costWithCalls,
  flowJson,
  flowRunIn,
  type FlowRunRow,
  type StepRow,
  stepsOf,
  type StepState,
  type Store,
  turnById,
} from "../../base/store/mod.ts";
import { type Op, type Plan, PLANNING, SYNTHESIS } from "./plan.ts";

export interface FlowState {
  folder: string;
  task: string;
  startedAt: number;
  /** Whether a live process is running it. */
  running: boolean;
  error: FlowError | null;
  /** Missing until the planner has written it. */
  plan?: Plan;
  /** In the plan's order. */
  ops: (Op & StepView)[];
  planning?: StepView;
  synthesis?: StepView;
  /** Of all its steps whose cost is known. */
  costUsd: number | null;
  costEstimated: boolean;
}

/** What ended a run outside any step, such as before its first op. */
export interface FlowError {
  kind: ErrorKind;
  message: string;
}

/** Time and cost are sums over a step's turns, with the calls that they made. Unknown is null. */
export interface StepView {
  id: string;
  state: StepState;
  turns: number;
  startedAt: number | null;
  endedAt: number | null;
  durationMs: number | null;
  costUsd: number | null;
  costEstimated: boolean;
  errorKind: ErrorKind | null;
  /** Why it waits, failed or was skipped. */
  note: string | null;
}

/** The run in a folder: its plan, and each op's state, time and cost. */
export function flowState(store: Store, folder: string): FlowState | undefined {
  const run = flowRunIn(store, realPath(folder));
  if (!run) return undefined;
  const running = isAlive(run.owner);
  const plan: Plan | undefined = JSON.parse(flowJson(store, run.id).plan ?? "null") ?? undefined;
  const steps = new Map(stepsOf(store, run.id).map((row) => [row.id, viewOf(store, row, running)]));
  const all = [...steps.values()];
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
    costUsd: all.map(({ costUsd }) => costUsd).reduce(add, null),
    costEstimated: all.some(({ costEstimated }) => costEstimated),
  };
}

export function errorOfRun({ errorKind, reason }: FlowRunRow): FlowError | null {
  return errorKind && { kind: errorKind, message: reason ?? "" };
}

export function newStep(id: string): StepRow {
  const times = { startedAt: null, endedAt: null, durationMs: null };
  const ends = { errorKind: null, stopped: 0, note: null, gitCommit: null };
  const sums = { turns: 0, costUsd: null, costEstimated: 0 };
  return { id, state: "pending", turnId: null, ...times, ...sums, ...ends };
}

/** A step with its latest turn counted in. If that turn finished and its work passed, the step is done. */
export function withTurn(store: Store, row: StepRow, running: boolean): StepRow {
  const turn = row.turnId === null ? undefined : turnById(store, row.turnId);
  if (!turn) return { ...row, turnId: null };
  const cost = costWithCalls(store, turn.id);
  // Nobody saw when a killed turn ended, and the next holder of its member only guesses.
  const unseen = !running && turn.state !== "ok";
  const until = unseen ? null : turn.endedAt ?? Date.now();
  return {
    ...row,
    state: turn.state === "ok" && !turn.unchecked ? "done" : row.state,
    turnId: null,
    turns: row.turns + 1,
    startedAt: row.startedAt ?? turn.startedAt,
    endedAt: turn.endedAt,
    durationMs: add(row.durationMs, until === null ? null : until - turn.startedAt),
    costUsd: add(row.costUsd, cost.costUsd),
    costEstimated: row.costEstimated || cost.costEstimated,
  };
}

export function viewOf(store: Store, row: StepRow, running: boolean): StepView {
  const { turnId: _turn, gitCommit: _commit, stopped: _stopped, ...step } = withTurn(
    store,
    row,
    running,
  );
  const cutOff = !running && (step.state === "running" || step.state === "waiting");
  return {
    ...step,
    costEstimated: step.costEstimated === 1,
    ...cutOff && { state: "interrupted", errorKind: "interrupted", note: "lmctl died" },
  };
}

function add(a: number | null, b: number | null): number | null {
  return a === null && b === null ? null : Number(((a ?? 0) + (b ?? 0)).toFixed(9));
}
