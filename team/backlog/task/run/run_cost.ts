import { costRows, type Spending, type Store } from "../../../base/store/mod.ts";

/** What a run's turns have cost, as far as they told. */
export interface RunCost {
  /** It is null if there were turns, and none of them told. */
  costUsd: number | null;
  costEstimated: boolean;
  unknownTurns: number;
}

export function costOfRun(store: Store, team: string, startedAt: number): RunCost {
  // A task's reviewer may be of another team, so it is the rows that are filtered.
  const rows = costRows(store, { by: "task", since: startedAt });
  return runCostOf(rows.filter((row) => row.team === team));
}

export function runCostOf(rows: readonly Spending[]): RunCost {
  const isUnknown = rows.length > 0 && rows.every(({ costUsd }) => costUsd === null);
  const sum = rows.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0);
  return {
    costUsd: isUnknown ? null : Number(sum.toFixed(9)),
    costEstimated: rows.some(({ estimatedTurns }) => estimatedTurns > 0),
    unknownTurns: rows.reduce((sum, { unknownTurns }) => sum + unknownTurns, 0),
  };
}
