/** Puts a task back into the backlog. */
import { isWorkFailure, LmctlError } from "../../error.ts";
import { checkText } from "../../talk/mail/mod.ts";
import { type Caller, isOperator, senderOf } from "../../programs/runtime/mod.ts";
import {
  type Store,
  taskById,
  type TaskRow,
  updateTask,
  whyLeftOut,
  withdrawWorkApprovals,
} from "../../base/store/mod.ts";
import { command } from "../../words.ts";
import { landedCommitOf, queueRevision } from "./branch/fates.ts";
import { followBranches } from "./branch/follow.ts";
import { claimLastSession, handOver, lineNamed } from "./hand_over.ts";
import { outcomeOfTask, updateBlocked } from "./task_order.ts";
import { openAskOf } from "./task_asks.ts";
import { findTask, type TaskName, tasksBefore, type TaskView, taskView } from "./task_view.ts";

/**
 * Queues a task again that failed, changed nothing or was dropped, or with a note one that has landed.
 * It goes on where it was. One that is blocked only by tasks that changed nothing goes ahead.
 * With `for`, that member takes it over, also if it is only queued or blocked.
 */
export async function retryTask(
  caller: Caller,
  name: TaskName & { for?: string },
  note?: string,
): Promise<TaskView> {
  const { store } = caller.runtime;
  if (note !== undefined) checkText(note);
  const { team } = findOwnTask(caller, name);
  const to = lineNamed(caller, team, name.for);
  await followBranches(caller, { team });
  using _claim = to && await claimLastSession(caller, findOwnTask(caller, name));
  return store.transaction(() => {
    const task = findOwnTask(caller, name);
    const isWaiting = ["queued", "blocked"].includes(task.state) && !openAskOf(store, task);
    if (!to || !isWaiting) queueAgain(caller, task, note);
    else if (note !== undefined) updateTask(store, task.id, { note });
    if (to && taskById(store, task.id).state !== "landed") handOver(store, task, to);
    return taskView(store, taskById(store, task.id), false);
  });
}

function queueAgain(caller: Caller, task: TaskRow, note: string | undefined): void {
  const { store } = caller.runtime;
  if (task.state === "landed") return retryLanded(caller, task, note);
  // A member mustn't bring back what a person has taken off the branch.
  if (task.state === "dropped") refuseMember(caller, task);
  const ask = openAskOf(store, task);
  if (ask) {
    const isQuestion = ask.kind === "question";
    const what = isQuestion ? "an answer" : "an approval";
    const how = isQuestion
      ? command("answer", ask.id, "TEXT")
      : `${command("approve", ask.id)} or ${command("deny", ask.id, "WHY")}`;
    throw new LmctlError("invalid", `Task ${task.name} waits for ${what}`, {
      hint: `${how} sets it going again`,
    });
  }
  const goesAhead = task.state === "blocked" && isOperator(caller) &&
    acceptUnchanged(store, task);
  if (!goesAhead && !["failed", "unchanged", "dropped"].includes(task.state)) {
    throw new LmctlError(
      "invalid",
      `Task ${task.name} is ${task.state}, so it can't be retried`,
      {
        hint: task.state === "blocked" ? `${task.reason}; retry that one` : undefined,
      },
    );
  }
  // Work that was never judged, as when its reviewer was down, needs no new turn.
  const isUnjudged = note === undefined && task.state === "failed" &&
    !isWorkFailure(task.errorKind) && task.candidateRound === task.rounds;
  const again = { roundsBefore: task.rounds - Number(isUnjudged), accepted: 0, endedAt: null };
  if (task.memberId !== null) withdrawWorkApprovals(store, task.memberId);
  updateTask(store, task.id, {
    ...again,
    state: "queued",
    errorKind: null,
    reason: null,
    dropRequest: null,
  });
  if (note !== undefined) updateTask(store, task.id, { note, approvedRound: null });
  updateBlocked(store, task.team);
}

/** A landed task is revised. One that the person has left out stays on the branch if they say so. */
function retryLanded(caller: Caller, task: TaskRow, note: string | undefined): void {
  const { store } = caller.runtime;
  refuseMember(caller, task);
  if (note !== undefined) return queueRevision(store, task.id, note);
  if (whyLeftOut(store, task)) return updateTask(store, task.id, { leftOutFor: null });
  throw new LmctlError("invalid", `Task ${task.name} has landed, so a retry needs a note`, {
    hint: `say what to change, as in ${command("task", "retry", task.name, "NOTE")}`,
  });
}

/** Only a person decides what becomes of work that has landed. */
export function refuseMember(caller: Caller, task: TaskRow): void {
  if (isOperator(caller) || landedCommitOf(task) === null) return;
  throw new LmctlError("access_denied", `Task ${task.name} has landed, so a person must do that`);
}

/** Takes the word of the tasks before this one that they had nothing to do, if no other blocks it. */
function acceptUnchanged(store: Store, task: TaskRow): boolean {
  const lost = tasksBefore(store, task)
    .filter((other) => outcomeOfTask(other) === "lost");
  if (lost.some(({ state }) => state !== "unchanged")) return false;
  for (const { id } of lost) updateTask(store, id, { accepted: 1 });
  return true;
}

/** A member can retry or drop only the tasks that it added. */
export function findOwnTask(caller: Caller, name: TaskName): TaskRow {
  const task = findTask(caller, name);
  if (isOperator(caller) || task.addedById === senderOf(caller)?.id) return task;
  throw new LmctlError("access_denied", `Task ${task.name} isn't yours, so a person must do that`);
}
