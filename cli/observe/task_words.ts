/** Words about a task that commands and the dashboard's page share. They load nothing of tasks. */
import type { TaskView } from "../../team/backlog/task/mod.ts";
import type { ReportedTask } from "../../team/observe/mod.ts";
import { count, someOf } from "../../team/words.ts";

export function sizeText({ files, added, removed }: NonNullable<ReportedTask["changes"]>): string {
  return `${count(files, "file")} +${added} -${removed}`;
}

export function howJudged({ check, reviewer }: ReportedTask): string {
  const review = reviewer === null ? "no review" : `${reviewer} approved`;
  return `${check === null ? "no check" : "checked"}, ${review}`;
}

export function testChanges(
  { changedTests, removedTests }: Pick<ReportedTask, "changedTests" | "removedTests">,
): string {
  const changed = changedTests.filter((path) => !removedTests.includes(path));
  return [
    removedTests.length > 0 && `removes ${someOf(removedTests)}`,
    changed.length > 0 && `changes ${someOf(changed)}`,
  ].filter(Boolean).join("; ");
}

/** `number 2 in the queue, on lab:build1`, or as much of that as holds. */
export function placeInQueue(
  { queuePlace, runner }: Pick<TaskView, "queuePlace" | "runner">,
): string {
  const place = queuePlace === 1 ? "first in the queue" : `number ${queuePlace} in the queue`;
  return [queuePlace && place, runner && `on ${runner}`].filter(Boolean).join(", ");
}
