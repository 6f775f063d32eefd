/** What tasks and flows leave for a person. */
import { basename } from "node:path";
import { isGone } from "../base/platform/mod.ts";
import { Store, taskRunOf, tasksOfTeam } from "../base/store/mod.ts";
import { teamFlag, typedPath } from "../members/teamfile/mod.ts";
import { commandLine, count } from "../words.ts";
import { nextRunOf, resumeCommandOf, stateOfRun } from "../backlog/run/mod.ts";
import { causeIn, kindOfFailure, type Need, type NeedScope } from "./need.ts";
import { publishNeeds } from "./publish_needs.ts";
import { type FlowStatus, queuedCount } from "./runs.ts";
import { isStop } from "./state.ts";

/** A team's tasks that failed or changed nothing, and its latest run if that ended early with work left. */
export function taskNeeds(store: Store, team: string, scope: NeedScope): Need[] {
  const flag = teamFlag(team, scope);
  const failed = tasksOfTeam(store, team, ["failed", "unchanged"])
    .filter((task) => !isStop(task) && !task.accepted);
  return [
    ...taskRunNeed(store, team, scope),
    ...publishNeeds(store, team, scope),
    ...failed.map(({ id, name, state, errorKind, reason, endedAt }): Need => ({
      id: `task:${id}:${endedAt}`,
      kind: "task",
      team,
      headline: `Task ${name} ${
        state === "unchanged" ? "changed nothing" : errorKind === "gave_up" ? "is stuck" : "failed"
      }`,
      cause: causeIn(reason),
      errorKind,
      since: endedAt ?? 0,
      commands: [
        commandLine("task", "show", name, ...flag),
        commandLine("task", "retry", name, "NOTE", ...flag),
        ...state === "unchanged" ? [commandLine("task", "drop", name, ...flag)] : [],
      ],
      task: name,
    })),
  ];
}

/** A flow that died or failed as a whole, or else its failed steps. */
export function flowNeeds(store: Store, flow: FlowStatus, scope: NeedScope): Need[] {
  const { id, folder, team, state, activeAt } = flow;
  if (isGone(folder)) return [];
  const name = basename(folder);
  // A flow that still runs can't be resumed, but it can say how far it is.
  const commands = [
    state === "running"
      ? commandLine("flow", "--resume", typedPath(folder, scope), "--dry-run")
      : resumeCommandOf(store, folder, scope),
  ];
  const about = { team, flow: id, folder, commands };
  if (state === "died") {
    const cause = `lmctl (pid ${flow.pid}) died with ${flow.opsDone} of ${
      count(flow.ops, "op")
    } done`;
    const what = { headline: `Flow ${name} died`, cause, errorKind: "interrupted" } as const;
    return [{ id: `flow:${id}:${flow.pid}`, kind: "run", ...what, since: activeAt, ...about }];
  }
  if (state === "failed" && flow.error) {
    const { kind: errorKind, message } = flow.error;
    const what = { headline: `Flow ${name} failed`, cause: causeIn(message), errorKind };
    const kind = kindOfFailure(errorKind, "run");
    return [{ id: `flow:${id}:${activeAt}`, kind, ...what, since: activeAt, ...about }];
  }
  // One bad login or cap fails every op that meets it, and is one thing to mend.
  const byCause = Map.groupBy(
    flow.openSteps.filter(({ failed }) => failed),
    (step) => kindOfFailure(step.errorKind, "op") === "op" ? step : step.errorKind,
  );
  return [...byCause.values()].map(([step, ...more]) => ({
    id: `op:${id}:${step.id}:${step.endedAt}`,
    kind: kindOfFailure(step.errorKind, "op"),
    headline: `${
      more.length > 0 ? count(more.length + 1, "op") : `Op ${step.id}`
    } of ${name} failed`,
    cause: causeIn(step.note),
    errorKind: step.errorKind,
    since: step.endedAt ?? activeAt,
    ...about,
    op: step.id,
  }));
}

function taskRunNeed(store: Store, team: string, scope: NeedScope): Need[] {
  const run = taskRunOf(store, team);
  const state = run && stateOfRun(run);
  if (!run || state === "running" || state === "ended") return [];
  const left = queuedCount(store, team, false);
  if (left === 0) return [];
  const died = state === "died";
  return [{
    id: `run:${team}:${run.startedAt}`,
    kind: kindOfFailure(run.errorKind, "run"),
    team,
    headline: `The task run ${died ? "died" : "stopped"} with ${count(left, "task")} left`,
    cause: died ? `lmctl (pid ${run.pid}) is gone; no task is lost` : causeIn(run.reason),
    errorKind: run.errorKind ?? "interrupted",
    since: run.endedAt ?? run.startedAt,
    commands: [nextRunOf(store, team, scope).goOn],
  }];
}
