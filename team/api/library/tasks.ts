import { callOperation, type Failure, type TaskRunOptions } from "../operations/mod.ts";
import type { TaskView as Task } from "../../backlog/task/mod.ts";
import { PROGRAM } from "./program.ts";

/**
 * Adds a task to a teamfile's backlog, as `lmctl task add` does. The text's first line is its title.
 * It starts only `after` those tasks have landed, runs on `member`'s line, and must pass `check`.
 *
 * ```ts
 * import assert from "node:assert/strict";
 * import { addTask, listTasks } from "lmctl";
 *
 * await Deno.writeTextFile("shop.lmctl", "_MEMBER_ alias=Coder provider=mock");
 * await addTask("shop.lmctl", "Retry failed payments", { id: "retry" });
 * await addTask("shop.lmctl", "Describe the retries", { after: ["retry"] });
 * const listed = await listTasks("shop.lmctl");
 * assert.deepEqual(listed.status === "ok" && listed.tasks.map(({ id }) => id), ["retry", "t2"]);
 * ```
 */
export function addTask(
  teamfile: string,
  text: string,
  options: { id?: string; after?: readonly string[]; member?: string; check?: string } = {},
): Promise<{ status: "ok"; task: Task } | Failure> {
  return callOperation("addTask", { ...options, team: teamfile, text }, { program: PROGRAM });
}

/** A teamfile's tasks, as `lmctl task list` has them. */
export function listTasks(teamfile: string): Promise<{ status: "ok"; tasks: Task[] } | Failure> {
  return callOperation("listTasks", { team: teamfile }, { program: PROGRAM });
}

/**
 * Works through a teamfile's backlog, as `lmctl task run` does. It is `ok` if every task landed or
 * changed nothing. `tasks` has those that the run worked on, and all others that aren't finished.
 */
export async function runTasks(
  teamfile: string,
  { signal, ...options }: TaskRunOptions = {},
): Promise<({ status: "ok" } | Failure) & { tasks: Task[] }> {
  const request = { ...options, team: teamfile };
  return { tasks: [], ...await callOperation("runTasks", request, { program: PROGRAM, signal }) };
}
