import type { Caller } from "../programs/runtime/mod.ts";
import {
  type CostDetail,
  costDetails,
  type CostGrouping,
  type CostRow,
  costRows,
  type CostScope,
  type NamedOutcomes,
  type Outcomes,
  prunedUntil,
  type Spending,
  taskOutcomes,
} from "../base/store/mod.ts";

export interface CostReport {
  rows: (Spending & { name: string | null; team: string | null })[];
  total: Spending;
  /** Turns up to this moment were pruned, and are not counted. */
  prunedUntil: number;
}

/** What one team or all have spent, by member, model, day, team or task. */
export function costReport(
  { runtime: { store } }: Caller,
  query: CostScope & { by: CostGrouping },
): CostReport {
  const rows = costRows(store, query);
  return { rows, total: sumCosts(rows), prunedUntil: prunedUntil(store, { team: query.team }) };
}

/** What a member's or a model's spending came to. */
export interface Worth extends Outcomes {
  /** All that it cost, its failures included, for each task that it landed. */
  costPerLandedUsd: number | null;
}

/** The worth of each row of a cost report by member or by model. */
export function worthOfRows(
  { runtime: { store } }: Caller,
  rows: CostReport["rows"],
  query: CostScope & { by: "member" | "model" },
): Worth[] {
  const outcomes = taskOutcomes(store, query);
  return rows.map((row) => worthOf(row, outcomes));
}

export function worthOf(
  { name, team, costUsd }: CostReport["rows"][number],
  outcomes: readonly NamedOutcomes[],
): Worth {
  const { landed = 0, failed = 0, firstRound = 0 } =
    outcomes.find((each) => each.name === name && each.team === team) ?? {};
  const each = landed > 0 && costUsd !== null ? Number((costUsd / landed).toFixed(9)) : null;
  return { landed, failed, firstRound, costPerLandedUsd: each };
}

/** What a cost report's figures rest on. */
export interface CostNotes {
  /** Models that the catalog has no price for. `like` is absent if the provider's figures gave one. */
  assumed: { model: string | null; like?: string; turns: number }[];
  /** How many turns were priced by the user's own settings. */
  ownPriceTurns: number;
  /** The turns for which the provider told whether a subscription or a key paid. */
  paidBy: { paidBy: string; turns: number; costUsd: number }[];
  standIns: { member: string; standIn: string; turns: number; costUsd: number }[];
}

export function costNotes({ runtime: { store } }: Caller, scope: CostScope): CostNotes {
  const details = costDetails(store, scope);
  const summed = <Key extends object>(keyOf: (detail: CostDetail) => Key | undefined) =>
    [...Map.groupBy(details, (detail) => JSON.stringify(keyOf(detail))).values()].flatMap((all) => {
      const key = keyOf(all[0]);
      const turns = all.reduce((sum, each) => sum + each.turns, 0);
      const usd = all.reduce((sum, each) => sum + (each.costUsd ?? 0), 0);
      return key ? [{ ...key, turns, costUsd: Number(usd.toFixed(9)) }] : [];
    });
  return {
    assumed: summed(assumptionIn),
    ownPriceTurns: summed(({ pricedBy }) => pricedBy === "settings" ? {} : undefined)[0]?.turns ??
      0,
    paidBy: summed(({ paidBy }) => paidBy ? { paidBy } : undefined),
    standIns: summed(({ member, standIn }) => standIn ? { member, standIn } : undefined),
  };
}

type Figures = Omit<CostRow, "name" | "team">;

/** Adds groups of turns up. A sum is null if no turn reported that figure. */
export function sumRows(rows: readonly Figures[]): Figures {
  const sum = (field: keyof Figures): number | null => {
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
    cacheReadTokens: sum("cacheReadTokens"),
    cacheWriteTokens: sum("cacheWriteTokens"),
  };
}

export function sumCosts(rows: readonly Figures[]): Spending {
  const { cacheReadTokens: _read, cacheWriteTokens: _written, ...spending } = sumRows(rows);
  return spending;
}

/** What a price rests on, if it was assumed. */
export function assumptionIn(
  { model, pricedBy }: Pick<CostDetail, "model" | "pricedBy">,
): { model: string | null; like?: string } | undefined {
  const like = pricedBy?.match(/^like:(.*)/)?.[1];
  return like || pricedBy === "reported" ? { model, like } : undefined;
}
