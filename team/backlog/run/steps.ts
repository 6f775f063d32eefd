/** How the steps of a flow stand. A run and its observers both go by this. */
import type { ErrorKind } from "../../error.ts";
import {
  costWithCalls,
  type StepRow,
  type StepState,
  type Store,
  turnById,
} from "../../base/store/mod.ts";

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
  /** Whether its interruption was a person's wish. */
  stopped: boolean;
  /** Why it waits, failed or was skipped. */
  note: string | null;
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
  const { turnId: _turn, gitCommit: _commit, ...step } = withTurn(
    store,
    row,
    running,
  );
  const cutOff = !running && (step.state === "running" || step.state === "waiting");
  return {
    ...step,
    costEstimated: step.costEstimated === 1,
    stopped: step.state === "interrupted" && step.stopped === 1,
    ...cutOff && { state: "interrupted", errorKind: "interrupted", note: "lmctl died" },
  };
}

/** The sum over the steps whose cost is known. */
export function costOfSteps(
  steps: readonly StepView[],
): Pick<StepView, "costUsd" | "costEstimated"> {
  return {
    costUsd: steps.map(({ costUsd }) => costUsd).reduce(add, null),
    costEstimated: steps.some(({ costEstimated }) => costEstimated),
  };
}

function add(a: number | null, b: number | null): number | null {
  return a === null && b === null ? null : Number(((a ?? 0) + (b ?? 0)).toFixed(9));
}
