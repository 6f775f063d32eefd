/**
 * One team's changes, for others to read in a pull request. So it has no costs, no paths of this
 * machine, and no errors, which may tell of either.
 */
import type { Report, ReportedTask } from "../../team/observe/mod.ts";
import { localTime } from "../../team/time.ts";
import { count, excerpt } from "../../team/words.ts";
import { markdownText } from "./markdown.ts";
import { howJudged, sizeText, testChanges } from "./task_words.ts";

/** A pull request's body holds 65,536 characters. */
const MOST_CHARS = 60_000;
const MESSAGE_CHARS = 600;

/** `messageOf` gives the commit message that a task's agent wrote. */
export function changesAsMarkdown(
  { since, tasks }: Report,
  messageOf: (id: string) => string | null,
): string[] {
  const landed = tasks.filter(({ state }) => state === "landed");
  const first = landed.reduce((at, { endedAt }) => Math.min(at, endedAt ?? at), since);
  const lines = [`## ${count(landed.length, "change")} since ${localTime(first).slice(0, -3)}`, ""];
  let room = MOST_CHARS;
  for (const [index, task] of landed.entries()) {
    const described = changeLines(task, messageOf(task.id));
    room -= described.join("\n").length + 1;
    if (room < 0) return [...lines, `- … and ${landed.length - index} more`];
    lines.push(...described);
  }
  return lines;
}

function changeLines(task: ReportedTask, message: string | null): string[] {
  const { title, changes, issue } = task;
  const facts = [changes && sizeText(changes), howJudged(task)].filter(Boolean).join("; ");
  const isNews = message !== null && message.trim() !== title;
  const details = [
    isNews && markdownText(excerpt(message.trim().replace(/\.?\n\n/, ". "), MESSAGE_CHARS)),
    task.changedTests.length > 0 &&
    `Tests: it ${markdownText(testChanges(task))}${
      task.failsOldTests ? ", and fails the old ones" : ""
    }`,
    task.pullRequest !== null && `Pull request: <${task.pullRequest.url}>`,
    issue !== null && `Closes #${issue}`,
  ];
  return [
    `- **${markdownText(title)}** (${markdownText(facts)})`,
    ...details.filter((line) => line !== false).map((line) => `  - ${line}`),
  ];
}
