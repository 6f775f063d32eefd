import { isAlive } from "../../base/locks/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import {
  ACTIVE_STATES,
  memberById,
  type MemberRef,
  Store,
  taskById,
  type TaskRow,
  taskRunOf,
  type TaskRunRow,
  tasksOfTeam,
  updateTask,
  watchStore,
} from "../../base/store/mod.ts";

/** A team's `task run`, if one is running. */
export function liveTaskRun(store: Store, team: string): TaskRunRow | undefined {
  const run = taskRunOf(store, team);
  return run && isAlive(run.owner) ? run : undefined;
}

/** Whether a task's row says that a run is at work on it. That run may have died. */
export function isActive({ state }: Pick<TaskRow, "state">): boolean {
  return ACTIVE_STATES.some((active) => active === state);
}

/** The tasks that are running in a side session, or on a member's line. */
export function runningTasksOf(store: Store, member: MemberRef): TaskRow[] {
  if (!liveTaskRun(store, member.team)) return [];
  return tasksOfTeam(store, member.team, ACTIVE_STATES).filter(({ memberId: id }) =>
    id !== null && (id === member.id || memberById(store, id).madeFromId === member.id)
  );
}

/** Has their run end some tasks, also those that are setting up or waiting, and waits for that. */
export async function stopTasks(caller: Caller, tasks: readonly TaskRow[]): Promise<void> {
  const { store } = caller.runtime;
  const runs = ({ id, team }: TaskRow): boolean =>
    isActive(taskById(store, id)) && liveTaskRun(store, team) !== undefined;
  store.transaction(() => {
    for (const { id } of tasks.filter(runs)) updateTask(store, id, { stopRequested: 1 });
  });
  for await (const _ of watchStore(store, caller.signal)) if (!tasks.some(runs)) break;
}
