/** The `Task-Id:` trailer, by which a task's commit is known after a rebase or a squash. */
import type { TaskRow } from "../../../base/store/mod.ts";

/** It is unique to each revision of a task that lands. */
export function taskIdOf({ folderKey }: Pick<TaskRow, "folderKey">, round: number): string {
  return `${folderKey}-${round}`;
}

export function folderKeyIn(taskId: string): string {
  return taskId.slice(0, taskId.lastIndexOf("-"));
}

/** A squash has its commits' trailers in the middle of its message, and may indent them. */
export function taskIdsIn(message: string): string[] {
  return [...message.matchAll(/^[ \t]*Task-Id: (\w+-\d+)[ \t]*$/gm)].map(([, id]) => id);
}

/** A commit that a release before this trailer made gets one when it is made anew. */
export function withTaskId(message: string, task: TaskRow): string {
  if (taskIdsIn(message).length > 0) return message;
  const text = message.trimEnd();
  const hasTrailers = /\n\n([\w-]+: .*\n)+$/.test(`${text}\n`);
  return `${text}\n${hasTrailers ? "" : "\n"}Task-Id: ${taskIdOf(task, task.rounds)}\n`;
}
