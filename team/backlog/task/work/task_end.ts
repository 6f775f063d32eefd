/** Records how a task ended, and tidies up after it. */
import { asError, type ErrorKind, LmctlError, WORK_FAILURES } from "../../../error.ts";
import { homePath, realPath } from "../../../base/platform/mod.ts";
import { notify } from "../../../programs/notify/mod.ts";
import {
  setMemberSession,
  taskById,
  type TaskRow,
  updateTask,
  updateTaskCost,
} from "../../../base/store/mod.ts";
import { isRevision, lacksNeededWork, NEWLY_LANDED, recordDrop } from "../branch/fates.ts";
import { putFolderAway, removeTaskFolder } from "./task_folder.ts";
import { updateBlocked } from "../task_order.ts";
import type { TaskRun } from "../run/task_run.ts";

/** The failures that are a task's own. Any other would strike the next task too. */
const OWN_FAILURES: readonly ErrorKind[] = [
  ...WORK_FAILURES,
  "timeout",
  "interrupted",
  "provider_error",
  "session_not_found",
];
/** So many failures in a row with no round judged have one cause, such as a provider that is down. */
const MOST_FAILURES_IN_A_ROW = 3;
/** What the system and git say of a disk that would fail any task. */
const DISK_TROUBLE =
  /space|quota|too large|read-only file|input.output|open files|(couldn't|unable to) write/i;

/** How a task that didn't fail came to its end. */
export type TaskEnd =
  | { state: "landed"; reason?: string }
  /** Unless it is `accepted`, it needs a person, and the tasks after it are blocked. */
  | { state: "unchanged"; accepted: boolean; reason?: string; keepsFolder?: boolean };

export function recordEnd(run: TaskRun, id: number, end: TaskEnd): void {
  const task = taskById(run.store, id);
  const [isAgreed, reason] = [end.state === "unchanged" && end.accepted, end.reason ?? null];
  // A revision that comes to nothing leaves its old commit on the branch, for a person to drop.
  const accepted = isAgreed && !(isRevision(task) && !task.taken);
  const landed = end.state === "landed" ? NEWLY_LANDED : {};
  const cleared = { errorKind: null, feedback: null, endedAt: Date.now() };
  run.update(id, { ...cleared, ...landed, state: end.state, accepted: Number(accepted), reason });
  if (end.state === "unchanged" && !accepted) callForPerson(run, id, "changed nothing");
}

/** Fails a task, or queues it again if the fault isn't its own. */
export function recordFailure(run: TaskRun, task: TaskRow, error: LmctlError): void {
  const { store, caller } = run;
  const isTroubled = comesOfItsWork(taskById(store, task.id), error);
  if (endsByDrop(run, taskById(store, task.id), error)) return;
  const isDown = (isTroubled || error.kind === "provider_error") &&
    ++run.providerFailures > MOST_FAILURES_IN_A_ROW;
  const outcome = { errorKind: error.kind, reason: error.message, stopped: Number(error.stopped) };
  const isOwn = (isTroubled || OWN_FAILURES.includes(error.kind)) && !error.details.failsOnTip;
  if (caller.signal.aborted || isDown || !isOwn) {
    if (!caller.signal.aborted) run.fault ??= error;
    return run.update(task.id, { ...outcome, state: "queued" });
  }
  // A retry of a task whose session is gone starts a new one, in the same folder.
  const { memberId } = taskById(store, task.id);
  if (error.kind === "session_not_found" && memberId) setMemberSession(store, memberId);
  run.update(task.id, { ...outcome, state: "failed", endedAt: Date.now() });
  callForPerson(run, task.id, "failed");
}

/**
 * Whether lmctl has tripped over what an agent left, in its folder or in a checkout of its work. Such
 * a task would be the first of every later run, and stop that too.
 */
function comesOfItsWork(
  { rounds, folderKey }: TaskRow,
  { kind, message, details }: LmctlError,
): boolean {
  if (rounds === 0 || details.setup) return false;
  const isInItsFiles = [`-${folderKey}`, realPath(homePath("checkouts"))].some((path) =>
    message.includes(path)
  );
  return kind === "bug" ||
    (isInItsFiles && (kind === "invalid" || (kind === "storage" && !DISK_TROUBLE.test(message))));
}

/** A task that was stopped because it was dropped, or the work that it needs was, hasn't failed. */
function endsByDrop(run: TaskRun, task: TaskRow, error: LmctlError): boolean {
  const { store, team } = run;
  const { id, dropRequest } = task;
  const isLacking = error.kind === "interrupted" && lacksNeededWork(store, task);
  if (dropRequest === null && !isLacking) return false;
  store.transaction(() => {
    updateTask(store, id, { state: "queued", errorKind: null, reason: null });
    updateTaskCost(store, id);
    if (dropRequest !== null) recordDrop(store, task, dropRequest || null);
    updateBlocked(store, team);
  });
  run.announce(id);
  return true;
}

/** Removes the folder of a task that is done. A dropped one's may have edits, which are kept first. */
export async function clearAway({ caller, store, options }: TaskRun, id: number): Promise<void> {
  const task = taskById(store, id);
  await (task.state === "dropped" ? putFolderAway(caller, task) : removeTaskFolder(store, task))
    .catch((thrown) => options.listener?.warned?.(asError(thrown).explanation));
}

/** Tells the person of a task that can't be built on, and blocks those that come after it. */
function callForPerson(run: TaskRun, id: number, what: string): void {
  const { store, caller, team } = run;
  const { name, title, errorKind } = taskById(store, id);
  const text = `Task ${name} ${what}: ${title}`;
  notify(caller, { event: "failed", text, team, task: name, errorKind });
  for (const id of store.transaction(() => updateBlocked(store, team))) run.announce(id);
}
