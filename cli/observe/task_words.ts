/** How the report and the dashboard's page word a task's size and its judgement. */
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
