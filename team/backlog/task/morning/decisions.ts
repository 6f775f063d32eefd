/** What a person can say of a task, beside dropping it and retrying it. */
import { markKept, taskById, updateTask, whyLeftOut } from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import type { Caller } from "../../../programs/runtime/mod.ts";
import { isActive } from "../../../talk/member/mod.ts";
import { isRevision } from "../branch/fates.ts";
import { withdrawRevision } from "../drop_tasks.ts";
import { findOwnTask, refuseMember, retryTask } from "../retry_task.ts";
import { type TaskName, type TaskView, taskView } from "../task_view.ts";

/** Notes that a person has read a task as it landed in some round, and wants it on the branch. */
export async function keepTask(caller: Caller, name: TaskName, round: number): Promise<TaskView> {
  const { store } = caller.runtime;
  const task = findOwnTask(caller, name);
  refuseMember(caller, task);
  if (task.state !== "landed" || task.rounds !== round) {
    const now = task.state === "landed" ? "has landed anew" : `is ${task.state} now`;
    throw new LmctlError("invalid", `Cannot keep ${task.name}: it ${now}`, {
      hint: "look at it again",
    });
  }
  if (whyLeftOut(store, task)) await retryTask(caller, name);
  markKept(store, task);
  return taskView(store, taskById(store, task.id), false);
}

/** Takes back the change that was asked of a landed task, which then stands as it had landed. */
export async function withdrawChange(caller: Caller, name: TaskName): Promise<TaskView> {
  const { store } = caller.runtime;
  const task = findOwnTask(caller, name);
  refuseMember(caller, task);
  if (!isRevision(task) || task.state === "dropped") {
    throw new LmctlError("invalid", `Task ${task.name} is ${task.state}, with no change under way`);
  }
  await withdrawRevision(caller, task.id);
  return taskView(store, taskById(store, task.id), false);
}

/** Forgets the note of an earlier retry, which each later try would be told again. */
export function clearNote(caller: Caller, name: TaskName): TaskView {
  const { store } = caller.runtime;
  return store.transaction(() => {
    const task = findOwnTask(caller, name);
    if (isActive(task) || isRevision(task)) {
      const why = isActive(task) ? "its agent has it already" : "it says what is to be changed";
      throw new LmctlError("invalid", `Cannot remove the note of ${task.name}: ${why}`);
    }
    updateTask(store, task.id, { note: null });
    return taskView(store, task, false);
  });
}
