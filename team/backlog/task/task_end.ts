/** Records how a task ended, and tidies up after it. */
import { asError, type ErrorKind, LmctlError, WORK_FAILURES } from "../../error.ts";
import { notify } from "../../programs/notify/mod.ts";
import {
  setMemberSession,
  taskById,
  type TaskRow,
  updateTask,
  worktreeAround,
} from "../../base/store/mod.ts";
import { removeWorktree } from "../../members/worktree/mod.ts";
import { updateBlocked } from "./task_order.ts";
import { TaskRun } from "./task_run.ts";

/** The failures that are a task's own. Any other would strike the next task too. */
const OWN_FAILURES: readonly ErrorKind[] = [
  ...WORK_FAILURES,
  "timeout",
  "interrupted",
  "provider_error",
  "session_not_found",
];
/** So many failures of the provider in a row mean that it is down, whatever the tasks are. */
const MOST_PROVIDER_FAILURES = 3;

/** Records that a task has landed or changed nothing. */
export function recordSuccess(run: TaskRun, id: number): void {
  const state = taskById(run.store, id).landingCommit === null ? "unchanged" : "landed";
  const cleared = { errorKind: null, reason: null, feedback: null, judgedTree: null };
  run.update(id, { ...cleared, state, endedAt: Date.now() });
}

/** Fails a task, or queues it again if the fault isn't its own. */
export function recordFailure(run: TaskRun, task: TaskRow, error: LmctlError): void {
  const { store, caller, team } = run;
  const isDown = error.kind === "provider_error" && ++run.providerFailures > MOST_PROVIDER_FAILURES;
  const outcome = { errorKind: error.kind, reason: error.message, stopped: Number(error.stopped) };
  if (caller.signal.aborted || isDown || !OWN_FAILURES.includes(error.kind)) {
    if (!caller.signal.aborted) run.fault ??= error;
    return run.update(task.id, { ...outcome, state: "queued" });
  }
  // A retry of a task whose session is gone starts a new one, in the same worktree.
  const { memberId } = taskById(store, task.id);
  if (error.kind === "session_not_found" && memberId) setMemberSession(store, memberId);
  run.update(task.id, { ...outcome, state: "failed", endedAt: Date.now() });
  const text = `Task ${task.name} failed: ${task.title}`;
  notify(caller, { event: "failed", text, team, task: task.name, errorKind: error.kind });
  for (const { id } of store.transaction(() => updateBlocked(store, team))) run.announce(id);
}

/** Removes the worktree of a task that has landed or changed nothing. */
export async function clearAway({ store, options }: TaskRun, id: number): Promise<void> {
  const worktree = worktreeAround(store, taskById(store, id).worktree ?? "");
  try {
    if (worktree) await removeWorktree(store, worktree);
    updateTask(store, id, { worktree: null, branch: null });
  } catch (thrown) {
    options.listener?.warned?.(asError(thrown).explanation);
  }
}
