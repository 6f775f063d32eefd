/** What the dashboard says of a task, beyond `task show`. */
import { readCommit } from "../../../base/git/mod.ts";
import { isAlive } from "../../../base/locks/mod.ts";
import {
  costSoFar,
  memberById,
  spansOfTask,
  type Store,
  type TaskRow,
  tasksAfter,
  taskTexts,
  unreadTasks,
  verdictOfTask,
} from "../../../base/store/mod.ts";
import type { Ask, Caller } from "../../../programs/runtime/mod.ts";
import { isActive } from "../../../talk/member/mod.ts";
import { openAsks } from "../../../turn/ask/mod.ts";
import { isRevision } from "../branch/fates.ts";
import { outcomeOfTask } from "../task_order.ts";
import { findTask, type TaskName, tasksBefore, type TaskView } from "../task_view.ts";
import { liveOutputOf } from "./live_checks.ts";

export interface TaskFacts {
  /** What its turns are known to have cost, if `costUsd` is behind that or unknown. */
  costSoFarUsd: number | null;
  /** The address of its session, whose transcript tells its story. */
  session: string | null;
  asks: Ask[];
  /** For how long agents worked on it, and since when one does now. Waiting isn't counted. */
  workedMs: number;
  workingSince: number | null;
  /** The end of what its running check has printed. */
  liveOutput: string | null;
  removedTests: string[];
  /** Whether it has landed, and the person has kept it. */
  kept: boolean;
  /** Whether it has landed, and a change to it has been asked for. */
  revising: boolean;
  /** Whether a retry with no note brings its commit back, and pays for no turn. */
  canReturn: boolean;
  blockers: Blocker[];
  /** The tasks that dropping it would block. */
  neededBy: string[];
}

/** A task that has ended with no work to build on, and that keeps another from starting. */
export interface Blocker extends Pick<TaskView, "id" | "title" | "state"> {
  /** The task that comes right after it: the blocked one, or one that this needs in turn. */
  holds: string;
}

export function taskFacts(caller: Caller, name: TaskName): TaskFacts {
  const { store } = caller.runtime;
  const task = findTask(caller, name);
  const { id, team, state, memberId } = task;
  return {
    costSoFarUsd: costSoFar(store, id),
    session: memberId === null ? null : `${team}:${memberById(store, memberId).alias}`,
    asks: memberId === null ? [] : openAsks(store, { memberId }),
    ...workTimeOf(store, task),
    liveOutput: isActive(task) ? liveOutputOf(task) : null,
    removedTests: verdictOfTask(task).removedTests,
    kept: state === "landed" && !task.taken && !unreadTasks(store, team).has(id),
    revising: isRevision(task) && state !== "dropped",
    canReturn: state === "dropped" && task.approvedRound !== null,
    blockers: state === "blocked" ? blockersOf(store, task) : [],
    neededBy: tasksAfter(store, task),
  };
}

/** The message that a task landed with, or else the one that its agent has given. */
export async function messageOf(caller: Caller, name: TaskName): Promise<string | null> {
  const { id, state, checkout, landingCommit: commit } = findTask(caller, name);
  const given = taskTexts(caller.runtime.store, id).message;
  if (state !== "landed" || !checkout || !commit) return given;
  // The repository may be gone, or the commit once it was taken. The diff tells of that.
  const landed = await readCommit(checkout, commit).catch(() => undefined);
  return landed?.message.trim() ?? given;
}

/** A call runs within its caller's turn, so each moment counts once. */
function workTimeOf(store: Store, { id }: TaskRow): Pick<TaskFacts, "workedMs" | "workingSince"> {
  let [workedMs, counted] = [0, 0];
  for (const { owner, isOpen, from, to } of spansOfTask(store, id)) {
    const start = Math.max(from, counted);
    if (isOpen && isAlive(owner)) return { workedMs, workingSince: start };
    counted = Math.max(to, start);
    workedMs += counted - start;
  }
  return { workedMs, workingSince: null };
}

/** The tasks at the far end of what a task needs. Those between are only blocked themselves. */
function blockersOf(store: Store, task: TaskRow): Blocker[] {
  const blockers = new Map<string, Blocker>();
  const blocked = new Map([[task.name, task]]);
  for (const held of blocked.values()) {
    for (const other of tasksBefore(store, held)) {
      const { name: id, title, state } = other;
      if (state === "blocked") blocked.set(id, other);
      else if (outcomeOfTask(other) === "lost" && !blockers.has(id)) {
        blockers.set(id, { id, title, state, holds: held.name });
      }
    }
  }
  return [...blockers.values()];
}
