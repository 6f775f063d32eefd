import { basename, dirname, join } from "node:path";
import type { Caller } from "../programs/runtime/mod.ts";
import { type CostGroup, type CostRow, prunedUntil, type Spending } from "../base/store/mod.ts";
import { teamName } from "../members/teamfile/mod.ts";
import { localDay } from "../time.ts";
import { command } from "../words.ts";
import { costReader, outcomeReader } from "./kept_sums.ts";
import { assumptionIn, sumCosts, sumRows, type Worth, worthOf } from "./spending.ts";

export interface CostChart {
  unit: "hour" | "day";
  /** Days and hours are those of this time zone, as in `lmctl cost --by day`. */
  timeZone: string;
  total: Spending;
  periods: (Spending & { start: string; day: string; hour: string })[];
  teams: (Spending & { name: string | null })[];
  members: (CostChart["teams"][number] & Worth)[];
  models: CostChart["members"];
  /** The models whose prices were assumed. */
  assumed: string[];
  isPruned: boolean;
  /** The command that gives the same total, in any folder. */
  command: string;
}

/** Gives a function that tells what one team or all have spent in their last local days, today included. */
export function costChartReader(
  caller: Caller,
  team: string | undefined,
  days: number,
): () => CostChart {
  const [readCosts, readOutcomes] = [costReader(caller, team), outcomeReader(caller)];
  return () => {
    const edges = edgesOf(days);
    const [since] = edges;
    const costs = readCosts(edges);
    const outcomes = readOutcomes({ since, team }, costs);
    const groups = costs.groups.toSorted((a, b) => a.memberId - b.memberId);
    const inPeriod = Map.groupBy(groups, ({ period }) => period);
    const teams = rowsOf(groups, "team", ({ team }) => ({ name: team, team: null }));
    const namesakes = Map.groupBy(teams, ({ name }) => teamName(name ?? ""));
    const label = (path: string): string =>
      (namesakes.get(teamName(path))?.length ?? 0) > 1 ? withFolder(path) : teamName(path);
    const assumed = new Map(
      groups.flatMap((group) => assumptionIn(group) ?? [])
        .map((each) => [JSON.stringify(each), each.model ?? "An unnamed model"]),
    );
    const file = team === undefined ? [] : [team];
    return {
      unit: days === 1 ? "hour" : "day",
      timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      total: sumCosts(groups),
      periods: edges.slice(0, -1).map((edge, i) => ({
        start: new Date(edge).toISOString(),
        day: localDay(edge),
        hour: new Date(edge).toTimeString().slice(0, 5),
        ...sumCosts(inPeriod.get(i) ?? []),
      })),
      members: rowsOf(groups, "memberId", ({ alias, team }) => ({ name: alias, team }))
        .map((row) => ({
          ...row,
          ...worthOf(row, outcomes.member),
          name: teams.length > 1 ? `${label(row.team ?? "")}:${row.name}` : row.name,
        })),
      models: rowsOf(groups, "model", ({ model }) => ({ name: model, team: null }))
        .map((row) => ({ ...row, ...worthOf(row, outcomes.model) })),
      teams: teams.map((row) => ({ ...row, name: withFolder(row.name ?? "") })),
      assumed: [...assumed.values()],
      isPruned: prunedUntil(caller.runtime.store, { team }) > since,
      command: command("cost", ...file, "--since", localDay(since)),
    };
  };
}

/** The dearest come first. */
function rowsOf(
  groups: readonly CostGroup[],
  by: keyof CostGroup,
  nameOf: (group: CostGroup) => Pick<CostRow, "name" | "team">,
): CostRow[] {
  return [...Map.groupBy(groups, (group) => group[by]).values()]
    .map((all) => ({ ...nameOf(all[0]), ...sumRows(all) }))
    .sort((a, b) => (b.costUsd ?? -1) - (a.costUsd ?? -1));
}

/** A teamfile's name and that of its folder, which is all that tells flows' teams apart. */
function withFolder(path: string): string {
  return join(basename(dirname(path)), basename(path));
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
