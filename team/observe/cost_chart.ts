import { liveTurns } from "../claim/mod.ts";
import type { Caller } from "../runtime/mod.ts";
import { memberById, type PeriodCost, periodCosts, type Spending } from "../store/mod.ts";
import { sumCosts } from "./spending.ts";

export interface CostChart {
  unit: "hour" | "day";
  total: Spending;
  periods: (Spending & { start: string })[];
  members: (Spending & { name: string | null })[];
  models: CostChart["members"];
}

/** A turn is stamped a moment before its row can be seen. */
const SLACK_MS = 60_000;

/** A team's cost over its last local days, today included. A period that is over is read once. */
export function costChartReader(
  { runtime: { store } }: Caller,
  team: string,
  days: number,
): () => CostChart {
  const over = new Map<number, PeriodCost[]>();
  return () => {
    const settled = Math.min(Date.now() - SLACK_MS, ...liveTurns(store).map((t) => t.startedAt));
    const edges = edgesOf(days);
    const periods = edges.slice(1).map((to, i) => {
      const from = edges[i];
      const costs = over.get(from) ?? periodCosts(store, team, { from, to });
      if (to <= settled) over.set(from, costs);
      return { from, costs };
    });
    const all = periods.flatMap(({ costs }) => costs);
    const ranked = <Key>(
      keyOf: (cost: PeriodCost) => Key,
      nameOf: (key: Key) => string | null,
    ): CostChart["models"] =>
      [...Map.groupBy(all, keyOf)].map(([key, costs]) => ({
        name: nameOf(key),
        ...sumCosts(costs),
      }))
        .sort((a, b) => (b.costUsd ?? -1) - (a.costUsd ?? -1));
    return {
      unit: days === 1 ? "hour" : "day",
      total: sumCosts(all),
      periods: periods.map(({ from, costs }) => ({
        start: new Date(from).toISOString(),
        ...sumCosts(costs),
      })),
      members: ranked(({ memberId }) => memberId, (id) => memberById(store, id).alias),
      models: ranked(({ model }) => model, (model) => model),
    };
  };
}

/** Local midnights, or for a single day its hours. */
function edgesOf(days: number): number[] {
  const now = new Date();
  const moment = (day: number, hour = 0): number =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() + day, hour).getTime();
  if (days > 1) return Array.from({ length: days + 1 }, (_, day) => moment(day + 1 - days));
  // The hour that summer time skips would be there twice.
  return [...new Set(Array.from({ length: 25 }, (_, hour) => moment(0, hour)))];
}
