/** Puts a task back into the backlog, or takes it out. */
import { LmctlError } from "../../error.ts";
import { checkText } from "../../talk/mail/mod.ts";
import { isActive, stopTasks } from "../../talk/member/mod.ts";
import { type Caller, isOperator, senderOf } from "../../programs/runtime/mod.ts";
import { taskById, type TaskRow, updateTask } from "../../base/store/mod.ts";
import { command } from "../../words.ts";
import { hasLanded } from "./landing.ts";
import { updateBlocked } from "./task_order.ts";
import { questionOf } from "./task_questions.ts";
import { findTask, type TaskName, type TaskView, taskView } from "./task_view.ts";

/** Queues a task again that failed, changed nothing or was dropped. It goes on where it was. */
export function retryTask(caller: Caller, name: TaskName, note?: string): TaskView {
  const { store } = caller.runtime;
  if (note !== undefined) checkText(note);
  return store.transaction(() => {
    const task = findOwnTask(caller, name);
    const question = questionOf(store, task);
    if (question) {
      throw new LmctlError("invalid", `Task ${task.name} waits for an answer`, {
        hint: `${command("answer", question.id, "TEXT")} sets it going again`,
      });
    }
    if (!["failed", "unchanged", "dropped"].includes(task.state)) {
      throw new LmctlError(
        "invalid",
        `Task ${task.name} is ${task.state}, so it can't be retried`,
        {
          hint: task.state === "blocked" ? `${task.reason}; retry that one` : undefined,
        },
      );
    }
    const again = { roundsBefore: task.rounds, rounds: task.rounds, answered: 0, endedAt: null };
    updateTask(store, task.id, { ...again, state: "queued", errorKind: null, reason: null });
    if (note !== undefined) updateTask(store, task.id, { note });
    updateBlocked(store, task.team);
    return taskView(store, taskById(store, task.id), false);
  });
}

/** Takes a task out of the backlog, stopping it first if it runs. Its worktree is kept. */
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
      updateBlocked(store, task.team);
      return taskById(store, task.id);
    });
    if (task.state === "dropped") return taskView(store, task, false);
    await stopTasks(caller, [task]);
  }
}

/** A member can retry or drop only the tasks that it added. */
function findOwnTask(caller: Caller, name: TaskName): TaskRow {
  const task = findTask(caller, name);
  if (isOperator(caller) || task.addedById === senderOf(caller)?.id) return task;
  throw new LmctlError("access_denied", `Task ${task.name} isn't yours, so a person must do that`);
}
