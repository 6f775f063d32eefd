/** Sums for a view that is read at each change. What can no longer change is read only once. */
import {
  type CostGroup,
  costGroups,
  type CostScope,
  lookAtTurns,
  type NamedOutcomes,
  taskIdsByState,
  taskOutcomes,
  tasksOfTurns,
  type TurnsSeen,
} from "../base/store/mod.ts";
import type { Caller } from "../programs/runtime/mod.ts";
import { sumRows } from "./spending.ts";

/** A group of turns, and which of the edges that were given is the last before their starts. */
export type PeriodGroup = CostGroup & { period: number };

interface CostReading {
  groups: PeriodGroup[];
  /** The turns that may differ from the reading before. It is absent if all were read anew. */
  changedTurns?: number[];
}

/** Gives a function that tells what was spent from the first of some moments on. */
export function costReader(
  { runtime: { store } }: Caller,
  team?: string,
): (edges: readonly number[]) => CostReading {
  /** Its groups leave out the turns that were open. */
  let kept: { edges: string; seen: TurnsSeen; groups: PeriodGroup[] } | undefined;
  return function read(edges): CostReading {
    const scope = { since: edges[0], team };
    const before = kept?.edges === edges.join() ? kept : undefined;
    const { changed, ...seen } = lookAtTurns(store, { before: before?.seen, ...scope });
    const endedThen = before && before.seen.count - before.seen.open.length;
    const stillThere = seen.count - changed.length;
    // Sums can't be mended after a prune or a rename, so they begin again.
    if (before && (stillThere !== endedThen || seen.aliases !== before.seen.aliases)) {
      kept = undefined;
      return read(edges);
    }
    const groupsOf = (turns: number[]): PeriodGroup[] =>
      costGroups(store, scope, turns).map((group) => (
        { ...group, period: edges.findLastIndex((edge) => edge <= group.startedAt) }
      ));
    const open = new Set(seen.open);
    const ended = groupsOf(changed.filter((id) => !open.has(id)));
    const groups = merged([...before?.groups ?? [], ...ended]);
    const all = [...groups, ...groupsOf(seen.open)];
    kept = { edges: edges.join(), seen, groups };
    return { groups: all, changedTurns: before && changed };
  };
}

function merged(groups: readonly PeriodGroup[]): PeriodGroup[] {
  const alike = Map.groupBy(
    groups,
    (each) =>
      JSON.stringify([each.period, each.memberId, each.model, each.pricedBy, each.taskTeam]),
  );
  return [...alike.values()].map((all) => all.length > 1 ? { ...all[0], ...sumRows(all) } : all[0]);
}

type Outcomes = Record<"member" | "model", NamedOutcomes[]>;

/**
 * Gives a function that tells what became of tasks. It must be given each reading of one
 * `costReader`. If a task that was over has changed, all are read anew.
 */
export function outcomeReader(
  { runtime: { store } }: Caller,
): (scope: CostScope, costs: CostReading) => Outcomes {
  const none = { landed: new Set<number>(), dropped: new Set<number>(), member: [], model: [] };
  let kept: Outcomes & Record<"landed" | "dropped", Set<number>> = none;
  return (scope, { changedTurns }) => {
    const before = changedTurns ? kept : none;
    // After a failed read, the turns that changed are no longer known.
    kept = none;
    const busy = new Set(tasksOfTurns(store, changedTurns ?? []));
    const ids = taskIdsByState(store, scope.team);
    const [landed, dropped] = [ids.landed, ids.dropped].map((all) => new Set(all).difference(busy));
    const isStillSo = before.landed.isSubsetOf(landed) && before.dropped.isSubsetOf(dropped);
    const known = isStillSo ? before : none;
    const plus = (rows: Outcomes, tasks: number[]): Outcomes => {
      const of = (by: keyof Outcomes): NamedOutcomes[] =>
        mergedOutcomes([...rows[by], ...taskOutcomes(store, { ...scope, by, tasks })]);
      return { member: of("member"), model: of("model") };
    };
    const added = [...landed.difference(known.landed), ...dropped.difference(known.dropped)];
    const over = plus(known, added);
    const rest = Object.values(ids).flat().filter((id) => !landed.has(id) && !dropped.has(id));
    const all = plus(over, rest);
    kept = { ...over, landed, dropped };
    return all;
  };
}

function mergedOutcomes(rows: readonly NamedOutcomes[]): NamedOutcomes[] {
  return [...Map.groupBy(rows, ({ name, team }) => JSON.stringify([name, team])).values()]
    .map((all) =>
      all.reduce((sum, { landed, failed, firstRound }) => ({
        ...sum,
        landed: sum.landed + landed,
        failed: sum.failed + failed,
        firstRound: sum.firstRound + firstRound,
      }))
    );
}
