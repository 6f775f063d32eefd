/** What a task's session is told. The lines of the task stay as they are. */
import type { Claim } from "../../../turn/claim/mod.ts";
import type { Checks } from "../../../base/policy/mod.ts";
import type { TaskRow, TaskTexts } from "../../../base/store/mod.ts";
import { memoryFolder } from "../../../members/teamfile/mod.ts";
import { describeChecks, ownInstructions, sandboxInstructions } from "../../../turn/mod.ts";

/** The standing instructions of a task's session. */
export function taskInstructions(claim: Claim, checks: Checks): string {
  const { member } = claim;
  const { alias, line, team } = member.madeFrom ?? member;
  return [
    `You are ${alias}, of the lmctl team ${team}. This session is for one task from its backlog.`,
    line.role && `Your role: ${line.role}`,
    ownInstructions(claim),
    `You work in a git repository of your own, at ${member.line.sessionDir}. Change files only ` +
    "there. You need not commit: lmctl lands the files that you leave, once they have passed in a " +
    "clean checkout. Files that git ignores are no part of that.",
    describeChecks(checks),
    "If you can't do the task honestly, don't weaken a test or fake a result. Make the last line " +
    "of your reply `STUCK: ` and the reason. Nothing then lands, and a person takes it up.",
    sandboxInstructions(claim),
    `What the team knows is in ${memoryFolder(team)}/, if that folder exists. Begin with index.md.`,
    "Other tasks run beside yours, so do only this one. If you find more that should be done, add " +
    "it with the `task_add` tool of the `lmctl` MCP server.",
    "End with a short account of your work. Unless you are stuck, follow it with a line that begins with `COMMIT:` and gives " +
    "one commit message for the whole task in this repository's own style, which `git log` shows. " +
    "Write nothing after the message. If you made one commit, its message serves. lmctl adds its " +
    "own trailers, and closes the task's issue if it has one.",
  ].filter(Boolean).join("\n\n");
}

/** The first message of a try. A session may have lost an earlier one, so the task is repeated. */
export function taskMessage(task: TaskRow, { body, note, feedback }: TaskTexts): string {
  // A title that was too long was cut, and the body begins with all of it.
  const isCut = task.title.endsWith("…") &&
    body.replace(/\s+/g, " ").startsWith(task.title.slice(0, -1));
  const text = isCut ? body : `${task.title}\n${body}`.trimEnd();
  return [
    task.rounds > 0 &&
    (task.worktree ?? task.candidate
      ? "[lmctl] This task was started before, and its files are as they were left. Go on from there."
      : "[lmctl] This task was started before, but its files are gone. Start it anew."),
    `[lmctl] Task ${task.name}:\n${text}`,
    feedback,
    note && `[lmctl] A note from whoever queued it again:\n${note}`,
  ].filter(Boolean).join("\n\n");
}
