/** What a team's last run came to. It goes by the run's start, and so knows no midnight. */
import {
  ACTIVE_STATES,
  costRows,
  countEnds,
  countTasks,
  countUntaken,
  queuedTasksWithAsks,
  taskRunOf,
  tasksOfTeam,
  unreadTasks,
} from "../../../base/store/mod.ts";
import type { ErrorKind } from "../../../error.ts";
import type { Caller } from "../../../programs/runtime/mod.ts";
import { stateOfRun } from "../../run/mod.ts";
import { awaitedAskOf, openAskOf } from "../task_asks.ts";

export interface LastRun {
  state: ReturnType<typeof stateOfRun>;
  startedAt: number;
  endedAt: number | null;
  /** What ended it outside any task. */
  errorKind: ErrorKind | null;
  reason: string | null;
  /** The tasks that have ended so since it began. */
  ended: Record<"landed" | "unchanged" | "failed" | "dropped", number>;
  /** The tasks that stand so now. Those that are `waiting` wait for a person. */
  open: Record<"running" | "waiting" | "blocked" | "queued", number>;
  /** How many tasks have landed or need an approval, and await the person's word. */
  toReview: number;
  /** How many have landed and aren't taken, read or not. */
  toTake: number;
  /** What its turns cost, as far as they told, and how many didn't. */
  costUsd: number | null;
  costEstimated: boolean;
  unknownTurns: number;
}

/** It takes a teamfile's real path, and gives null if that has had no run. */
export function lastRunOf({ runtime: { store } }: Caller, team: string): LastRun | null {
  const run = taskRunOf(store, team);
  if (!run) return null;
  const { startedAt, endedAt, errorKind, reason } = run;
  // A run that a person ends has no failure to record, and is known by not being whole.
  const state = stateOfRun(run) === "ended" && run.cutOff ? "stopped" : stateOfRun(run);
  const { landed = 0, unchanged = 0, failed = 0, dropped = 0 } = countEnds(store, team, startedAt);
  const counts = countTasks(store, team);
  const asks = queuedTasksWithAsks(store, team).flatMap((task) => openAskOf(store, task) ?? []);
  const active = sum(ACTIVE_STATES.map((state) => counts[state]));
  const running = state === "running" ? active : 0;
  const askingInTurn = (running > 0 ? tasksOfTeam(store, team, ["running"]) : [])
    .filter((task) => awaitedAskOf(store, task)).length;
  const waiting = asks.length + askingInTurn;
  const queued = (counts.queued ?? 0) - asks.length + active - running;
  // A task's reviewer may be of another team, so it is the rows that are filtered.
  const costs = costRows(store, { by: "task", since: startedAt }).filter((r) => r.team === team);
  const isUnknown = costs.length > 0 && costs.every(({ costUsd }) => costUsd === null);
  return {
    ...{ state, startedAt, endedAt, errorKind, reason },
    ended: { landed, unchanged, failed, dropped },
    open: { running: running - askingInTurn, waiting, blocked: counts.blocked ?? 0, queued },
    toReview: unreadTasks(store, team).size + asks.filter(({ kind }) => kind === "approval").length,
    toTake: countUntaken(store, team),
    costUsd: isUnknown ? null : sum(costs.map(({ costUsd }) => costUsd)),
    costEstimated: costs.some(({ estimatedTurns }) => estimatedTurns > 0),
    unknownTurns: sum(costs.map(({ unknownTurns }) => unknownTurns)),
  };
}

function sum(numbers: readonly (number | null | undefined)[]): number {
  return Number(numbers.reduce<number>((all, n) => all + (n ?? 0), 0).toFixed(9));
}
