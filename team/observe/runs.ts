/** How task runs and flows stand. It reads only the store, so that `status` needn't load them. */
import type { Ask } from "../programs/runtime/mod.ts";
import { askAwaitedBy, openAsksOfWork } from "../turn/ask/mod.ts";
import type { ErrorKind } from "../error.ts";
import type { FlowSettings, Plan } from "../backlog/flow/mod.ts";
import { isAlive } from "../base/locks/mod.ts";
import {
  ACTIVE_STATES,
  allTaskRuns,
  countTasks,
  flowFoldersSince,
  flowJson,
  flowRunIn,
  type FlowRunRow,
  memberById,
  type MemberRow,
  ownedFlowRuns,
  queuedTasksWithAsks,
  queuePlaces,
  stepsOf,
  type StepState,
  Store,
  tasksOfTeam,
  type TaskState,
} from "../base/store/mod.ts";
import { costOfSteps, stateOfRun, type StepView, viewOf } from "../backlog/run/mod.ts";
import { causeIn } from "./need.ts";

/** A `task run` that is running now. */
export interface TaskRunStatus {
  team: string;
  pid: number;
  since: number;
  counts: Partial<Record<TaskState, number>>;
  /** The tasks that it is at work on. */
  tasks: ActiveTask[];
}

export interface ActiveTask {
  id: string;
  title: string;
  state: TaskState;
  rounds: number;
  /** Why it waits. */
  reason: string | null;
  /** Its place in the queue, from 1, and the runner that its check runs on now. */
  queuePlace: number | null;
  runner: string | null;
  /** Its side session, once that is set up. */
  session?: MemberRow;
}

export interface FlowStatus {
  id: number;
  folder: string;
  /** The teamfile whose members are its agents, if it was given one. */
  team: string | null;
  task: string;
  state: "running" | "done" | "failed" | "stopped" | "died" | "unfinished";
  /** What ended it outside any step, if anything did. */
  error: { kind: ErrorKind; message: string } | null;
  pid: number | null;
  since: number;
  /** When it was last seen to do something. */
  activeAt: number;
  ops: number;
  opsDone: number;
  costUsd: number | null;
  costEstimated: boolean;
  /** The steps that have begun or were skipped, and aren't done. */
  openSteps: OpenStep[];
}

export interface OpenStep {
  id: string;
  state: StepState;
  errorKind: ErrorKind | null;
  note: string | null;
  endedAt: number | null;
  /** Whether it ended badly, and not because a person stopped it. */
  failed: boolean;
}

export function liveTaskRuns(store: Store): TaskRunStatus[] {
  return allTaskRuns(store).filter(({ owner }) => isAlive(owner)).map((run) => ({
    team: run.team,
    pid: run.pid,
    since: run.startedAt,
    counts: shownCounts(store, run.team),
    tasks: [...activeTasks(store, run.team), ...askingTasks(store, run.team)],
  }));
}

/** The tasks that are at work on a member's line, each in a session of its own. */
export function tasksOnLine(
  runs: TaskRunStatus[],
  memberId: number,
): Pick<ActiveTask, "id" | "state">[] {
  return runs.flatMap(({ tasks }) => tasks)
    .filter(({ session }) => session?.madeFromId === memberId)
    .map(({ id, state }) => ({ id, state }));
}

function activeTasks(store: Store, team: string): ActiveTask[] {
  const places = queuePlaces(store, team);
  return tasksOfTeam(store, team, ACTIVE_STATES).map((task) => {
    const { name: id, title, rounds, runner, memberId } = task;
    const ask = task.state === "running" && memberId !== null && askAwaitedBy(store, memberId);
    const { state, reason } = ask ? waitingFor(ask) : task;
    const session = memberId === null ? undefined : memberById(store, memberId);
    const queuePlace = places.get(id) ?? null;
    return { id, title, state, rounds, reason, queuePlace, runner, session };
  });
}

/** How many tasks wait for their start. With no run, those that a dead one was at work on do too. */
export function queuedCount(store: Store, team: string, isRunning: boolean): number {
  const counts = countTasks(store, team);
  const cutOff = isRunning ? [] : ACTIVE_STATES.map((state) => counts[state] ?? 0);
  return cutOff.reduce((a, b) => a + b, counts.queued ?? 0) - askingTasks(store, team).length;
}

/** The tasks that wait for an answer or an approval. They are stored as `queued`. */
export function askingTasks(store: Store, team: string): ActiveTask[] {
  return queuedTasksWithAsks(store, team).flatMap((task) => {
    const { name: id, title, rounds, memberId } = task;
    const [ask] = memberId === null ? [] : openAsksOfWork(store, memberId);
    if (!ask || memberId === null) return [];
    const session = memberById(store, memberId);
    return { id, title, ...waitingFor(ask), rounds, queuePlace: null, runner: null, session };
  });
}

function waitingFor({ id, kind, text }: Ask): Pick<ActiveTask, "state" | "reason"> {
  const what = kind === "question" ? "asked" : "needs approval";
  return { state: "waiting", reason: `it ${what} ${id}: ${causeIn(text)}` };
}

export function liveFlows(store: Store): FlowStatus[] {
  return ownedFlowRuns(store).filter(({ owner }) => isAlive(owner))
    .map((run) => flowStatus(store, run));
}

/** The flows that run now, or did anything since a moment, oldest first. */
export function flowsSince(store: Store, since: number): FlowStatus[] {
  return flowFoldersSince(store, since).flatMap((folder) => flowRunIn(store, folder) ?? [])
    .map((run) => flowStatus(store, run))
    .filter(({ state, activeAt }) => state === "running" || activeAt >= since);
}

export function flowStatus(store: Store, run: FlowRunRow): FlowStatus {
  const json = flowJson(store, run.id);
  const settings: Partial<FlowSettings> = JSON.parse(json.settings);
  const plan: Plan | null = JSON.parse(json.plan ?? "null");
  const own = stateOfRun(run);
  const steps = stepsOf(store, run.id).map((row) => viewOf(store, row, own === "running"));
  const done = new Set(steps.filter(({ state }) => state === "done").map(({ id }) => id));
  const ops = plan?.ops ?? [];
  const opsDone = ops.filter(({ id }) => done.has(id)).length;
  const openSteps = steps.filter(({ state }) => state !== "done" && state !== "pending")
    .map(openStep);
  return {
    id: run.id,
    folder: run.folder,
    team: settings.teamfile ?? null,
    task: plan?.task ?? run.task,
    state: own === "ended" ? endOfFlow(openSteps, plan !== null && opsDone === ops.length) : own,
    error: run.errorKind && { kind: run.errorKind, message: run.reason ?? "" },
    pid: run.pid,
    since: run.startedAt,
    activeAt: Math.max(
      run.endedAt ?? run.startedAt,
      ...steps.map((step) => step.endedAt ?? step.startedAt ?? 0),
    ),
    ops: ops.length,
    opsDone,
    ...costOfSteps(steps),
    openSteps,
  };
}

function shownCounts(store: Store, team: string): TaskRunStatus["counts"] {
  const counts = countTasks(store, team);
  const asking = askingTasks(store, team).length;
  if (asking === 0) return counts;
  const { queued = 0, waiting = 0 } = counts;
  return { ...counts, queued: queued - asking, waiting: waiting + asking };
}

function endOfFlow(open: OpenStep[], allDone: boolean): FlowStatus["state"] {
  if (open.some(({ failed }) => failed)) return "failed";
  if (open.some(({ state }) => state === "interrupted")) return "stopped";
  return allDone ? "done" : "unfinished";
}

function openStep(step: StepView): OpenStep {
  const { id, state, errorKind, note, endedAt } = step;
  const failed = state === "failed" || (state === "interrupted" && !step.stopped);
  return { id, state, errorKind, note, endedAt, failed };
}
