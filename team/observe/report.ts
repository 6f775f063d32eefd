/** All that happened since a moment, for `report`. */
import { liveTurns } from "../turn/claim/mod.ts";
import type { ErrorKind } from "../error.ts";
import { mayExist } from "../base/platform/mod.ts";
import type { Caller } from "../programs/runtime/mod.ts";
import {
  type ChatRow,
  chatsSince,
  commentsOfTask,
  type Flake,
  flakesSince,
  kindOfWork,
  lastTurnOfWork,
  memberById,
  type PullRequestLink,
  pullRequestLink,
  roundFailuresOfTask,
  standInsOfTasks,
  Store,
  taskNamed,
  type TaskRow,
  taskRunOf,
  tasksOfTeam,
  type TaskState,
  taskTexts,
  type TaskVerdict,
  teamsWithTasks,
  type TurnShare,
  turnShares,
  turnTexts,
  verdictOfTask,
  whyLeftOut,
} from "../base/store/mod.ts";
import { teamFlag } from "../members/teamfile/mod.ts";
import { commandLine, excerpt } from "../words.ts";
import { causeIn, type Need, type NeedScope } from "./need.ts";
import { needsYou } from "./needs.ts";
import {
  askingTasks,
  flowsSince,
  type FlowStatus,
  liveTaskRuns,
  queuedCount,
  type TaskRunStatus,
} from "./runs.ts";
import { type CostReport, costReport } from "./spending.ts";
import { isStop, outcomeOfWork, wasStopped } from "./state.ts";
import { type TurnStatus, turnStatus } from "./status.ts";

export interface Report {
  since: number;
  needsYou: Need[];
  /** The tasks that ended since then, and all that wait to be taken, mended or answered. */
  tasks: ReportedTask[];
  /** For each team, those of the tasks that have left its branch, and what brings them back. */
  dropped: { team: string; tasks: string[]; command: string }[];
  /** For each team that has any, how many tasks wait for a run. */
  queued: { team: string; tasks: number }[];
  /** The checks that failed, and also passed on the same files. */
  flakes: Flake[];
  flows: FlowStatus[];
  chats: ReportedChat[];
  taskRuns: TaskRunStatus[];
  /** The running turns that are no part of a task or an op, without the calls that they made. */
  turns: TurnStatus[];
  spent: CostReport["total"];
}

export interface ReportedTask extends TaskVerdict {
  team: string;
  id: string;
  title: string;
  /** The number of the issue that it came from. */
  issue: number | null;
  state: TaskState;
  errorKind: ErrorKind | null;
  /** Why it failed or is blocked, on one line. */
  cause: string | null;
  taken: boolean;
  pullRequest: PullRequestLink | null;
  /** How many comments on that no agent was given. */
  comments: number;
  /** Whether it failed only because a person stopped it. */
  stopped: boolean;
  rounds: number;
  flakes: number;
  /** How each of the rounds that didn't pass failed. */
  roundFailures: ErrorKind[];
  /** The members' stand-ins that did some of the work. */
  standIns: string[];
  /** Who ran how many of its turns. It is empty if no stand-in had a part in the work. */
  turnsBy: TurnShare[];
  costUsd: number | null;
  costEstimated: boolean;
  branch: string | null;
  commit: string | null;
  changes: { files: number; added: number; removed: number } | null;
  endedAt: number | null;
}

/** A member's chats and mail, and how the latest ended. */
export interface ReportedChat {
  team: string;
  member: string;
  turns: number;
  state: "running" | "answered" | "failed" | "stopped";
  errorKind: ErrorKind | null;
  /** The start of its reply, or why there is none. */
  outcome: string;
  standIns: string[];
  /** Who ran how many of the turns. It is empty if no stand-in ran any. */
  turnsBy: TurnShare[];
  costUsd: number | null;
  costEstimated: boolean;
}

const OUTCOME_CHARS = 200;

export function reportOf(caller: Caller, scope: NeedScope): Report {
  const { store } = caller.runtime;
  const { since } = scope;
  const inScope = ({ team }: { team: string | null }): boolean =>
    scope.team === undefined || team === scope.team;
  const teams = teamsWithTasks(store).filter((team) => inScope({ team }));
  const taskRuns = liveTaskRuns(store).filter(inScope);
  const turns = liveTurns(store).filter((turn) =>
    turn.parentId === null && turn.taskId === null && kindOfWork(store, turn) !== "op"
  );
  const tasks = teams.flatMap((team) => endedTasks(store, team, since));
  const dropped = Map.groupBy(tasks.filter(({ state }) => state === "dropped"), ({ team }) => team);
  return {
    since,
    needsYou: needsYou(caller, scope),
    tasks,
    dropped: [...dropped].map(([team, tasks]) => {
      const ids = tasks.map(({ id }) => id);
      return {
        team,
        tasks: ids,
        command: commandLine("task", "retry", ...ids, ...teamFlag(team, scope)),
      };
    }),
    queued: teams.filter(mayExist).map((team) => {
      const isRunning = taskRuns.some((run) => run.team === team);
      return { team, tasks: queuedCount(store, team, isRunning) };
    }).filter(({ tasks }) => tasks > 0),
    flakes: flakesSince(store, since).filter(inScope),
    flows: flowsSince(store, since).filter(inScope),
    chats: chatsSince(store, since).map((row) => reportedChat(store, row, since)).filter(inScope),
    taskRuns,
    turns: turns.map((turn) => turnStatus(store, turn)).filter(({ member }) => inScope(member)),
    spent: costReport(caller, { by: "model", since, team: scope.team }).total,
  };
}

/** The commit message that a task's agent wrote, if it wrote one. */
export function commitMessageOf(
  { runtime: { store } }: Caller,
  team: string,
  id: string,
): string | null {
  const task = taskNamed(store, team, id);
  return task ? taskTexts(store, task.id).message : null;
}

function endedTasks(store: Store, team: string, since: number): ReportedTask[] {
  const standIns = Map.groupBy(standInsOfTasks(store, since), ({ taskId }) => taskId);
  const canBeMended = mayExist(team);
  const asking = askingTasks(store, team).flatMap(({ id, state, reason }) => {
    const task = taskNamed(store, team, id);
    return task ? { ...task, state, reason, errorKind: null } : [];
  });
  // A run drops tasks as it starts, which may be longer ago than the report looks back.
  const droppedSince = Math.min(since, taskRunOf(store, team)?.startedAt ?? since);
  // Whoever has run `task drop` knows of it, and that leaves no reason.
  const dropped = tasksOfTeam(store, team, ["dropped"])
    .filter(({ reason, earlierCommit, endedAt }) =>
      reason && earlierCommit && (endedAt ?? 0) >= droppedSince
    );
  return [
    ...tasksOfTeam(store, team, ["landed", "unchanged", "failed", "blocked"]),
    ...asking,
    ...dropped,
  ]
    .filter(({ endedAt, state, taken, accepted }) =>
      (endedAt ?? 0) >= since || (canBeMended && !(state === "landed" ? taken : accepted))
    )
    .map((task) => ({
      ...reportedTask(store, task),
      standIns: standIns.get(task.id)?.map(({ name }) => name) ?? [],
      turnsBy: standIns.has(task.id) && task.memberId ? turnShares(store, task.memberId, 0) : [],
    }));
}

function reportedTask(store: Store, task: TaskRow): Omit<ReportedTask, "standIns" | "turnsBy"> {
  const { team, name: id, title, state, errorKind, reason, rounds, costUsd, endedAt } = task;
  const landed = state === "landed";
  const changes = { files: task.files ?? 0, added: task.added ?? 0, removed: task.removed ?? 0 };
  return {
    ...{ team, id, title, issue: task.issue, state, errorKind },
    cause: whyLeftOut(store, task) ?? (reason && causeIn(reason)),
    taken: landed && task.taken === 1,
    pullRequest: pullRequestLink(store, task.id),
    comments: commentsOfTask(store, task.id, "shown", "new").length,
    stopped: isStop(task),
    rounds,
    flakes: task.flakes,
    roundFailures: rounds > 1 || state === "failed" ? roundFailuresOfTask(store, task.id) : [],
    costUsd,
    costEstimated: task.costEstimated === 1,
    branch: landed ? task.landingBranch : task.branch,
    commit: landed ? task.landingCommit : task.candidate,
    ...verdictOfTask(task),
    changes: landed ? changes : null,
    endedAt,
  };
}

function reportedChat(store: Store, row: ChatRow, since: number): ReportedChat {
  const { team, alias } = memberById(store, row.memberId);
  // A reply isn't the end of work that is checked: the last check or review is.
  const turn = outcomeOfWork(store, lastTurnOfWork(store, row.lastTurnId));
  const ended = turn.state === "ok" ? "answered" : wasStopped(store, turn) ? "stopped" : "failed";
  const reply = turnTexts(store, row.lastTurnId).reply?.trimStart().slice(0, 2 * OUTCOME_CHARS) ??
    "";
  const standIns: string[] = JSON.parse(row.standInsJson);
  return {
    team,
    member: alias,
    turns: row.turns,
    state: turn.state === "running" ? "running" : ended,
    errorKind: turn.errorKind,
    outcome: turn.errorKind
      ? causeIn(turn.errorMessage)
      : excerpt(reply.replace(/\s+/g, " ").trim(), OUTCOME_CHARS),
    standIns,
    turnsBy: standIns.length > 0 ? turnShares(store, row.memberId, since) : [],
    costUsd: row.costUsd,
    costEstimated: row.costEstimated === 1,
  };
}
