import type { Caller } from "../runtime/mod.ts";
import { type CostGrouping, costRows, prunedUntil, type Spending } from "../store/mod.ts";

export interface CostReport {
  rows: (Spending & { name: string | null; team: string | null })[];
  total: Spending;
  /** Turns up to this moment were pruned, and are not counted. */
  prunedUntil: number;
}

/** What one team or all have spent, by member, model or day. */
export function costReport(
  { runtime: { store } }: Caller,
  query: { by: CostGrouping; since: number; team?: string },
): CostReport {
  const rows = costRows(store, query);
  return { rows, total: sumCosts(rows), prunedUntil: prunedUntil(store, { team: query.team }) };
}

/** Adds groups of turns up. A sum is null if no turn reported that figure. */
export function sumCosts(rows: readonly Spending[]): Spending {
  const sum = (field: keyof Spending): number | null => {
    const known = rows.map((row) => row[field]).filter((n) => n !== null);
    return known.length > 0 ? Number(known.reduce((a, b) => a + b).toFixed(9)) : null;
  };
  return {
    turns: sum("turns") ?? 0,
    inputTokens: sum("inputTokens"),
    outputTokens: sum("outputTokens"),
    costUsd: sum("costUsd"),
    estimatedTurns: sum("estimatedTurns") ?? 0,
    unknownTurns: sum("unknownTurns") ?? 0,
  };
}
