/** Puts a task back into the backlog, or takes it out. */
import { isWorkFailure, LmctlError } from "../../error.ts";
import { checkText } from "../../talk/mail/mod.ts";
import { isActive, stopTasks } from "../../talk/member/mod.ts";
import { type Caller, isOperator, senderOf } from "../../programs/runtime/mod.ts";
import {
  type Store,
  taskById,
  taskNamed,
  type TaskRow,
  updateTask,
  withdrawWorkApprovals,
} from "../../base/store/mod.ts";
import { command } from "../../words.ts";
import { hasLanded } from "./landing.ts";
import { outcomeOfTask, updateBlocked } from "./task_order.ts";
import { openAskOf } from "./task_asks.ts";
import { putFolderAway } from "./task_folder.ts";
import { afterOf, findTask, type TaskName, type TaskView, taskView } from "./task_view.ts";

/**
 * Queues a task again that failed, changed nothing or was dropped. It goes on where it was. One that
 * is blocked only by tasks that changed nothing goes ahead.
 */
export function retryTask(caller: Caller, name: TaskName, note?: string): TaskView {
  const { store } = caller.runtime;
  if (note !== undefined) checkText(note);
  return store.transaction(() => {
    const task = findOwnTask(caller, name);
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
    updateTask(store, task.id, { ...again, state: "queued", errorKind: null, reason: null });
    if (note !== undefined) updateTask(store, task.id, { note });
    updateBlocked(store, task.team);
    return taskView(store, taskById(store, task.id), false);
  });
}

/** Takes a task out of the backlog, stopping it first if it runs. Its work stays as a commit. */
export async function dropTask(caller: Caller, name: TaskName): Promise<TaskView> {
  const { store } = caller.runtime;
  while (true) {
    // A run that died may or may not have moved the branch to the task's commit.
    const found = findOwnTask(caller, name);
    if (found.state === "queued") await hasLanded(store, found.id);
    const task = store.transaction(() => {
      const task = findOwnTask(caller, name);
      if (task.state === "landed" || (task.landingCommit !== null && !isActive(task))) {
        throw new LmctlError("invalid", `Task ${task.name} has landed, so it can't be dropped`, {
          hint: `revert ${task.landingCommit?.slice(0, 12)} on ${task.landingBranch} with git`,
        });
      }
      if (isActive(task)) return task;
      updateTask(store, task.id, { state: "dropped", endedAt: Date.now() });
      if (task.memberId !== null) withdrawWorkApprovals(store, task.memberId);
      updateBlocked(store, task.team);
      return taskById(store, task.id);
    });
    if (task.state === "dropped") break;
    await stopTasks(caller, [task]);
  }
  await putFolderAway(caller, findOwnTask(caller, name));
  return taskView(store, findOwnTask(caller, name), false);
}

/** Takes the word of the tasks before this one that they had nothing to do, if no other blocks it. */
function acceptUnchanged(store: Store, task: TaskRow): boolean {
  const lost = afterOf(task).flatMap((name) => taskNamed(store, task.team, name) ?? [])
    .filter((other) => outcomeOfTask(other) === "lost");
  if (lost.some(({ state }) => state !== "unchanged")) return false;
  for (const { id } of lost) updateTask(store, id, { accepted: 1 });
  return true;
}

/** A member can retry or drop only the tasks that it added. */
function findOwnTask(caller: Caller, name: TaskName): TaskRow {
  const task = findTask(caller, name);
  if (isOperator(caller) || task.addedById === senderOf(caller)?.id) return task;
  throw new LmctlError("access_denied", `Task ${task.name} isn't yours, so a person must do that`);
}
