import type { Spending } from "../store/mod.ts";

/** Adds groups of turns up. A sum is null if none of its turns told. */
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
