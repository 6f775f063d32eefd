/** What a team's last run came to. It goes by the run's start, and so knows no midnight. */
import {
  ACTIVE_STATES,
  type CostGroup,
  countEnds,
  countTasks,
  countUntaken,
  queuedTasksWithAsks,
  taskRunOf,
  tasksOfTeam,
} from "../../../base/store/mod.ts";
import type { ErrorKind } from "../../../error.ts";
import type { Caller } from "../../../programs/runtime/mod.ts";
import { stateOfRun } from "../../run/mod.ts";
import { awaitedAskOf, openAskOf } from "../task_asks.ts";
import { type RunCost, runCostOf } from "../run/run_cost.ts";

export interface LastRun extends RunCost {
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
}

/** It takes a teamfile's real path, and gives null if that has had no run. */
export function lastRunOf(
  { runtime: { store } }: Caller,
  team: string,
  costsSince: (since: number) => CostGroup[],
): LastRun | null {
  const run = taskRunOf(store, team);
  if (!run) return null;
  const { startedAt, endedAt, errorKind, reason } = run;
  // A run that a person ends has no failure to record, and is known by not being whole.
  const state = stateOfRun(run) === "ended" && run.cutOff ? "stopped" : stateOfRun(run);
  const { landed = 0, unchanged = 0, failed = 0, dropped = 0 } = countEnds(store, team, startedAt);
  const { untaken, unread } = countUntaken(store, team);
  const counts = countTasks(store, team);
  const asks = queuedTasksWithAsks(store, team).flatMap((task) => openAskOf(store, task) ?? []);
  const active = ACTIVE_STATES.reduce((sum, state) => sum + (counts[state] ?? 0), 0);
  const running = state === "running" ? active : 0;
  const askingInTurn = (running > 0 ? tasksOfTeam(store, team, ["running"]) : [])
    .filter((task) => awaitedAskOf(store, task)).length;
  const waiting = asks.length + askingInTurn;
  const queued = (counts.queued ?? 0) - asks.length + active - running;
  return {
    ...{ state, startedAt, endedAt, errorKind, reason },
    ended: { landed, unchanged, failed, dropped },
    open: { running: running - askingInTurn, waiting, blocked: counts.blocked ?? 0, queued },
    toReview: unread + asks.filter(({ kind }) => kind === "approval").length,
    toTake: untaken,
    ...runCostOf(costsSince(startedAt).filter(({ taskTeam }) => taskTeam === team)),
  };
}
