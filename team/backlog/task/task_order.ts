/** Tasks that come after others. */
import { LmctlError } from "../../error.ts";
import {
  type Store,
  taskNamed,
  type TaskRow,
  tasksToReblock,
  updateTask,
} from "../../base/store/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { command, excerpt } from "../../words.ts";
import { afterOf, findTask, tasksBefore } from "./task_view.ts";

/**
 * Blocks the queued tasks that come after a lost one, and queues those that no longer do. It gives
 * the ids of those that it has blocked.
 */
export function updateBlocked(store: Store, team: string): number[] {
  const blocked: number[] = [];
  for (let changed = true; changed;) {
    changed = false;
    for (const { id, state, reason } of tasksToReblock(store, team)) {
      updateTask(store, id, { state: reason ? "blocked" : "queued", reason });
      if (state === "queued") blocked.push(id);
      changed = true;
    }
  }
  return blocked;
}

/** A task that is `done` can be built on, and a `lost` one can't. Any other hasn't ended. */
export function outcomeOfTask({ state, accepted }: TaskRow): "done" | "lost" | undefined {
  if (state === "landed") return "done";
  if (state === "unchanged") return accepted ? "done" : "lost";
  return state === "failed" || state === "blocked" || state === "dropped" ? "lost" : undefined;
}

/** The names of some tasks, and the ids of those and of all that they need. */
export function chooseTasks(
  caller: Caller,
  team: string,
  typed: readonly string[],
): { names: string[]; ids: Set<number> } {
  const named = typed.map((id) => findTask(caller, { id, team }));
  const dropped = named.find(({ state }) => state === "dropped")?.name;
  if (dropped !== undefined) {
    throw new LmctlError("invalid", `Task ${dropped} is dropped, so it can't run`, {
      hint: `${command("task", "retry", dropped)} queues it again`,
    });
  }
  const all = new Map(named.map((task) => [task.id, task]));
  for (const task of all.values()) {
    for (const other of tasksBefore(caller.runtime.store, task)) all.set(other.id, other);
  }
  return { names: [...new Set(named.map(({ name }) => name))], ids: new Set(all.keys()) };
}

/** Older tasks can't come after new ones, so a circle can only be among the new ones. */
export function refuseBadOrder(store: Store, added: readonly TaskRow[]): void {
  const before = new Map(added.map((task) => [
    task.id,
    afterOf(task).map((name) => taskNamed(store, task.team, name)?.id ?? refuseUnknown(task, name)),
  ]));
  for (let left = Infinity; before.size < left;) {
    left = before.size;
    for (const [id, others] of before) if (!others.some((o) => before.has(o))) before.delete(id);
  }
  const stuck = added.filter(({ id }) => before.has(id)).map(({ name }) => name);
  if (stuck.length === 0) return;
  const names = excerpt(stuck.join(", "), 200);
  throw new LmctlError("invalid", `These tasks would wait for each other for ever: ${names}`);
}

function refuseUnknown(task: TaskRow, name: string): never {
  const why = `"${excerpt(task.title, 50)}" is to come after ${name}, but there is no such task`;
  throw new LmctlError("invalid", why, { hint: "`lmctl task list` shows the ids" });
}
