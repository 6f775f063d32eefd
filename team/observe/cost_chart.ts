import { basename, dirname, join } from "node:path";
import type { Caller } from "../programs/runtime/mod.ts";
import type { Spending } from "../base/store/mod.ts";
import { teamName } from "../members/teamfile/mod.ts";
import { localDay } from "../time.ts";
import { command } from "../words.ts";
import { costNotes, type CostReport, costReport, type Worth, worthOfRows } from "./spending.ts";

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

/** What one team or all have spent in their last local days, today included. */
export function costChart(caller: Caller, team: string | undefined, days: number): CostChart {
  const edges = edgesOf(days);
  const scope = { since: edges[0], team };
  const [members, models, teams] = (["member", "model", "team"] as const)
    .map((by) => costReport(caller, { ...scope, by }));
  const periods = edges.slice(1).map((until, i) => {
    const start = new Date(edges[i]);
    return {
      start: start.toISOString(),
      day: localDay(edges[i]),
      hour: start.toTimeString().slice(0, 5),
      ...costReport(caller, { by: "member", team, since: edges[i], until }).total,
    };
  });
  const namesakes = Map.groupBy(teams.rows, ({ name }) => teamName(name ?? ""));
  const label = (path: string): string =>
    (namesakes.get(teamName(path))?.length ?? 0) > 1 ? withFolder(path) : teamName(path);
  const withWorth = (by: "member" | "model", { rows }: CostReport) =>
    worthOfRows(caller, rows, { ...scope, by }).map((worth, i) => ({ ...rows[i], ...worth }));
  const file = team === undefined ? [] : [team];
  return {
    unit: days === 1 ? "hour" : "day",
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    total: members.total,
    periods,
    members: withWorth("member", members)
      .map((row) =>
        teams.rows.length > 1 ? { ...row, name: `${label(row.team ?? "")}:${row.name}` } : row
      )
      .sort((a, b) => (b.costUsd ?? -1) - (a.costUsd ?? -1)),
    models: withWorth("model", models),
    teams: teams.rows.map((row) => ({ ...row, name: withFolder(row.name ?? "") })),
    assumed: costNotes(caller, scope).assumed.map(({ model }) => model ?? "An unnamed model"),
    isPruned: members.prunedUntil > scope.since,
    command: command("cost", ...file, "--since", localDay(scope.since)),
  };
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
