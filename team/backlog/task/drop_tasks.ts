/** Takes tasks out of the backlog, or off their branch. Their work stays as commits. */
import { commitNamed } from "../../base/git/mod.ts";
import { taskById, type TaskRow, tasksOfTeam, updateTask } from "../../base/store/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { isActive, liveTaskRun, stopTasks } from "../../talk/member/mod.ts";
import { dropLanded, type DropOptions, refuseTaken } from "./branch/drop_landed.ts";
import { isRevision, landedAgain, recordDrop } from "./branch/fates.ts";
import { followBranch, followBranches } from "./branch/follow.ts";
import { forgetRound } from "./publish/round_state.ts";
import { findOwnTask, refuseMember } from "./retry_task.ts";
import { putFolderAway } from "./work/task_folder.ts";
import { updateBlocked } from "./task_order.ts";
import { type TaskView, taskView } from "./task_view.ts";

export interface DropRequest extends DropOptions {
  /** The teamfile, as it was typed. */
  team?: string;
  ids: readonly string[];
}

export interface DropResult {
  /** One that the person had taken, and was being revised, is `landed` as before. */
  tasks: TaskView[];
  /** The other tasks that have left the branch, or are now blocked. */
  others: TaskView[];
}

/** A task that runs is stopped first. If one of them can't be dropped from the start, none is. */
export async function dropTasks(caller: Caller, request: DropRequest): Promise<DropResult> {
  const { store } = caller.runtime;
  const { ids: names, reason = null } = request;
  const found = names.map((id) => findOwnTask(caller, { id, team: request.team }));
  if (found.length === 0) return { tasks: [], others: [] };
  const [{ team }] = found;
  const ids = [...new Set(found.map(({ id }) => id))];
  const rows = (): TaskRow[] => ids.map((id) => taskById(store, id));
  await followBranches(caller, { team });
  for (const task of rows()) refuseMember(caller, task);
  refuseTaken(store, rows().filter(({ state }) => state === "landed"));

  const before = new Map(tasksOfTeam(store, team).map(({ id, state }) => [id, state]));
  const stayTaken = rows().filter(({ taken }) => taken).map(({ id }) => id);
  await dropUnlanded(caller, ids, reason);
  const landed = rows().filter(({ id, state }) => state === "landed" && !stayTaken.includes(id));
  await dropLanded(caller, landed, request);

  const others = tasksOfTeam(store, team).filter(({ id, state }) =>
    !ids.includes(id) && state !== before.get(id) &&
    (state === "blocked" || (before.get(id) === "landed" && state !== "landed"))
  );
  const viewOf = (task: TaskRow): TaskView => taskView(store, task, true);
  return { tasks: rows().map(viewOf), others: others.map(viewOf) };
}

/** Ends a task's revision, after which it stands as it had landed. */
export function withdrawRevision(caller: Caller, id: number): Promise<void> {
  return dropUnlanded(caller, [id], null);
}

/** Drops those that haven't landed. Some may land before their run has stopped them. */
async function dropUnlanded(caller: Caller, ids: number[], reason: string | null): Promise<void> {
  const { store } = caller.runtime;
  await stopAndDrop(caller, ids, reason);
  const tasks = ids.map((id) => taskById(store, id));
  for (const task of tasks) if (task.state === "dropped") await putAway(caller, task, reason);
  store.transaction(() => updateBlocked(store, tasks[0].team));
}

async function stopAndDrop(caller: Caller, ids: number[], reason: string | null): Promise<void> {
  const { store } = caller.runtime;
  while (true) {
    const running = store.transaction(() =>
      ids.map((id) => taskById(store, id)).filter((task) => {
        const runs = isActive(task) && liveTaskRun(store, task.team) !== undefined;
        if (runs) updateTask(store, task.id, { dropRequest: reason ?? "" });
        else if (task.state !== "landed") recordDrop(store, task, reason);
        return runs;
      })
    );
    if (running.length === 0) return;
    await stopTasks(caller, running);
  }
}

/** Without its revision a task is its earlier commit again, wherever git says that that is. */
async function putAway(caller: Caller, task: TaskRow, reason: string | null): Promise<void> {
  const { store } = caller.runtime;
  const { id, team, checkout, landingBranch: name, earlierCommit } = task;
  await putFolderAway(caller, task);
  forgetRound(store, id);
  if (!isRevision(task) || !checkout || !name) return;
  const baseCommit = await commitNamed(checkout, `${earlierCommit}^`) ?? null;
  updateTask(store, id, { ...landedAgain(taskById(store, id)), baseCommit, note: null });
  await followBranch(store, { team, checkout, name });
  if (taskById(store, id).state === "dropped") updateTask(store, id, { reason });
}
