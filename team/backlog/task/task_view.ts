/** How tasks stand, for anyone to ask at any time. It changes nothing. */
import { basename } from "node:path";
import { closest } from "../../../grammar/suggest.ts";
import { type ErrorKind, ifExists, LmctlError } from "../../error.ts";
import { type Changes, changesBetween, patchBetween } from "../../base/git/mod.ts";
import { isActive, liveTaskRun } from "../../talk/member/mod.ts";
import { type Ask, type Caller, isOperator } from "../../programs/runtime/mod.ts";
import {
  ACTIVE_STATES,
  type CheckResult,
  type CommentRow,
  commentsOfTask,
  lastChecksOfTask,
  memberById,
  type PullRequestLink,
  pullRequestLink,
  pullRequestOf,
  queuePlaces,
  type Round,
  roundsOf,
  type Store,
  taskNamed,
  type TaskRow,
  tasksOfTeam,
  type TaskState,
  type TaskTexts,
  taskTexts,
  verdictOfTask,
  whyLeftOut,
} from "../../base/store/mod.ts";
import { findTeamfile } from "../../members/teamfile/mod.ts";
import { excerpt } from "../../words.ts";
import { awaitedAskOf, openAskOf } from "./task_asks.ts";
import { openWorkspace, snapshotWorkspace } from "../../workspace/mod.ts";

/** A task as `task list --json` gives it. What isn't known yet is null. */
export interface TaskView {
  id: string;
  title: string;
  state: TaskState;
  errorKind: ErrorKind | null;
  /** Why it waits, failed, is blocked or was put back. */
  reason: string | null;
  after: string[];
  /** The number of the issue that it came from, which its commit closes. */
  issue: number | null;
  /** The alias of the member whose line it runs on, or is meant for. */
  member: string | null;
  rounds: number;
  /** Its place in the queue, from 1, and the runner that its check runs on now. */
  queuePlace: number | null;
  runner: string | null;
  /** How many of its checks both failed and passed on the same files. */
  flakes: number;
  costUsd: number | null;
  costEstimated: boolean;
  /** The ref that has its work: that of its candidate, or once it has landed the landing branch. */
  branch: string | null;
  worktree: string | null;
  /** The commit that it landed as, or else its latest candidate. */
  commit: string | null;
  /** Whether it has landed, and the person has merged, squashed or cherry-picked it. */
  taken: boolean;
  pullRequest: PullRequestLink | null;
  /** The commit that it had landed as, while it is being revised. */
  revises: string | null;
  /** The existing tests, and the files that run them, that its work changes. */
  changedTests: string[];
  /** The size of the commit that it landed as. */
  changes: { files: number; added: number; removed: number } | null;
  createdAt: number;
  startedAt: number | null;
  endedAt: number | null;
}

export interface TaskDetails extends TaskView, Omit<TaskTexts, "feedback" | "message"> {
  check: string | null;
  history: Round[];
  /** What holds up its pull request. */
  heldUp: string | null;
  /** The comments on that which no agent was given. A member gets none of them. */
  comments: Pick<CommentRow, "author" | "url" | "place" | "text">[];
}

/** A task's id, and the teamfile as it was typed. */
export interface TaskName {
  id: string;
  team?: string;
}

export function listTasks(caller: Caller, teamfile?: string): TaskView[] {
  const { store } = caller.runtime;
  const team = findTeamfile(caller, teamfile);
  const running = liveTaskRun(store, team) !== undefined;
  return tasksOfTeam(store, team).map((task) => taskView(store, task, running));
}

export function showTask(caller: Caller, name: TaskName): TaskDetails {
  const { store } = caller.runtime;
  const task = findTask(caller, name);
  const { body, note, reply } = taskTexts(store, task.id);
  const history = roundsOf(store, "task", task.id);
  const heldUp = pullRequestOf(store, task.id)?.trouble?.cause ?? null;
  const comments = (isOperator(caller) ? commentsOfTask(store, task.id, "shown", "new") : [])
    .map(({ author, url, place, text }) => ({ author, url, place, text }));
  const details = { body, note, reply, check: task.checkCommand, history, heldUp, comments };
  return { ...taskView(store, task, true), ...details };
}

/** The checks of a task's last round, each with its whole output if that is still kept. */
export function taskLogs(caller: Caller, name: TaskName): CheckResult[] {
  return lastChecksOfTask(caller.runtime.store, findTask(caller, name).id).map((
    { log, ...check },
  ) => ({
    ...check,
    output: (log && ifExists(() => Deno.readTextFileSync(log))) ?? check.output,
  }));
}

/** What a task landed, or has changed so far. */
export async function taskDiff(
  caller: Caller,
  name: TaskName,
): Promise<Omit<Changes, "count"> & { patch: string }> {
  const task = findTask(caller, name);
  const { checkout, state, worktree } = task;
  // An approval is about the candidate, and the folder may have changed since that was taken.
  const isSettled = state === "landed" ||
    openAskOf(caller.runtime.store, task)?.kind === "approval";
  const workspace = !isSettled && worktree ? await openWorkspace(worktree) : undefined;
  const { base, tree: end } = workspace
    ? await snapshotWorkspace(workspace)
    : { base: task.baseCommit, tree: state === "landed" ? task.landingCommit : task.candidate };
  if (!checkout || !base || !end) return { files: [], added: 0, removed: 0, patch: "" };
  const { files, added, removed } = await changesBetween(checkout, base, end);
  return { files, added, removed, patch: await patchBetween(checkout, base, end) };
}

/** A task by its id. One that a run left when it died is as good as queued, and is given so. */
export function findTask(caller: Caller, { id, team: teamfile }: TaskName): TaskRow {
  const { store } = caller.runtime;
  const team = findTeamfile(caller, teamfile);
  const task = taskNamed(store, team, id);
  if (task) return isActive(task) && !liveTaskRun(store, team) ? { ...task, ...CUT_OFF } : task;
  const meant = closest(id, tasksOfTeam(store, team).map(({ name }) => name));
  throw new LmctlError("invalid", `${basename(team)} has no task "${excerpt(id, 70)}"`, {
    hint: meant ? `did you mean "${meant}"?` : "`lmctl task list` shows the ids",
  });
}

/** What becomes of a task whose run died. */
export const CUT_OFF = { state: "queued", reason: "its run was cut off" } as const;

/** `running` tells whether the team has a live run. */
export function taskView(store: Store, row: TaskRow, running: boolean): TaskView {
  const task = isActive(row) && !running ? { ...row, ...CUT_OFF } : row;
  const ask = awaitedAskOf(store, task);
  const { state, errorKind, reason } = ask ? waitingFor(ask) : task;
  const { title, rounds, costUsd, worktree, files } = task;
  const landed = state === "landed";
  const memberId = lineOf(store, task);
  return {
    id: task.name,
    title,
    state,
    errorKind,
    reason: whyLeftOut(store, task) ?? reason,
    after: afterOf(task),
    issue: task.issue,
    member: memberId === null ? null : memberById(store, memberId).alias,
    rounds,
    queuePlace: isActive(task) ? queuePlaces(store, task.team).get(task.name) ?? null : null,
    runner: isActive(task) ? task.runner : null,
    flakes: task.flakes,
    costUsd,
    costEstimated: task.costEstimated === 1,
    branch: landed ? task.landingBranch : task.branch,
    worktree: landed ? null : worktree,
    commit: landed ? task.landingCommit : task.candidate,
    taken: landed && task.taken === 1,
    pullRequest: rounds > 0 ? pullRequestLink(store, task.id) : null,
    revises: task.approvedRound === null ? task.earlierCommit : null,
    changedTests: verdictOfTask(task).changedTests,
    changes: landed
      ? { files: files ?? 0, added: task.added ?? 0, removed: task.removed ?? 0 }
      : null,
    createdAt: task.createdAt,
    startedAt: task.startedAt,
    endedAt: task.endedAt,
  };
}

/** `3 landed, 1 failed`. */
export function tally(tasks: readonly Pick<TaskView, "state">[]): string {
  const groups = Map.groupBy(tasks, ({ state }) => state);
  const order: TaskState[] = [
    "landed",
    "unchanged",
    "failed",
    "blocked",
    ...ACTIVE_STATES,
    "queued",
  ];
  return order.filter((state) => groups.has(state))
    .map((state) => `${groups.get(state)?.length} ${state}`).join(", ") || "nothing to do";
}

/** The id of the member whose line a task has started on or is meant for, if any. */
export function lineOf(store: Store, { memberId, forId }: TaskRow): number | null {
  return memberId === null ? forId : memberById(store, memberId).madeFromId;
}

export function afterOf({ afterJson }: TaskRow): string[] {
  return afterJson === "[]" ? [] : JSON.parse(afterJson);
}

/** The tasks that a task comes after. */
export function tasksBefore(store: Store, task: TaskRow): TaskRow[] {
  return afterOf(task).flatMap((name) => taskNamed(store, task.team, name) ?? []);
}

function waitingFor({ id, kind, text }: Ask): Pick<TaskView, "state" | "errorKind" | "reason"> {
  const what = kind === "question" ? "it asked" : "it needs approval";
  return { state: "waiting", errorKind: null, reason: `${what} (${id}): ${excerpt(text, 200)}` };
}
