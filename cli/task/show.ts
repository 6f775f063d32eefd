import { isWorkFailure } from "../../team/error.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import { showTask, type TaskDetails, taskLogs } from "../../team/backlog/task/mod.ts";
import { price, someOf } from "../../team/words.ts";
import { defineCommand } from "../command.ts";
import { type Channel, printJson, printLines } from "../output/channel.ts";
import { table } from "../output/layout.ts";
import { labelled, styled, type Text } from "../output/text.ts";
import {
  lookAtTeam,
  remarkOn,
  TASK_FLAGS,
  taskCommand,
  taskJson,
  taskNameIn,
  taskRow,
} from "./view.ts";

export default defineCommand({
  usage: "ID",
  examples: ["lmctl task show t3", "lmctl task show t3 --log"],
  flags: { log: { help: "Print the whole output of its last round's checks" }, ...TASK_FLAGS },
  arity: [1, 1],
  async run(args, { channel, caller: open }): Promise<void> {
    const caller = await open();
    if (args.has("log")) {
      return printLogs(channel, taskLogs(caller, taskNameIn(args)), args.has("json"));
    }
    await lookAtTeam(channel, caller, args);
    const task = showTask(caller, taskNameIn(args));
    if (args.has("json")) return printJson(channel, taskJson(task));
    const [id, state] = taskRow(task);
    const remark = remarkOn(task).replace(/^failed its check: /, "");
    const facts = {
      state: [state, task.changes || task.reason ? `: ${remark}` : ""],
      member: task.member,
      after: task.after.join(", "),
      check: task.check,
      "changed tests": someOf(task.changedTests),
      cost: task.rounds > 0 && price(task),
      branch: task.branch,
      commit: task.commit?.slice(0, 12),
      revises: task.revises?.slice(0, 12),
      "pull request": task.pullRequest?.url,
      "held up": task.heldUp,
      worktree: task.worktree && shortPath(task.worktree, caller.cwd),
    };
    const rows = Object.entries(facts).flatMap(([name, value]) =>
      value ? [[styled("dim", `  ${name}`), value]] : []
    );
    printLines(channel, [
      [id, "  ", styled("bold", task.title)],
      ...table(rows),
      ...section("Task", task.body),
      ...section("Note", task.note),
      ...task.history.flatMap(roundLines),
      ...section("Last reply", task.reply),
      ...task.comments.flatMap(({ author, place, url, text }) =>
        section(
          `${author} commented${place ? ` on ${place}` : ""}, and no agent has seen it`,
          `${text}\n${url}`,
        )
      ),
      ...section(
        "Why",
        isWorkFailure(task.errorKind) || !(task.errorKind || task.state === "unchanged")
          ? null
          : task.reason,
      ),
    ]);
    if (task.state !== "failed" && task.state !== "unchanged") return;
    channel.progress(
      labelled("hint", `${taskCommand(args, "retry", task.id, "NOTE")} goes on from here`),
    );
  },
});

function printLogs(channel: Channel, checks: ReturnType<typeof taskLogs>, json: boolean): void {
  if (json) return printJson(channel, { checks });
  if (checks.length === 0) channel.err(labelled("notice", "no check has run on it"));
  for (const { command, exitCode, output } of checks) {
    channel.err(styled("dim", `$ ${command}  (exit code ${exitCode})`));
    if (output.trim()) channel.out(output.trimEnd());
  }
}

function roundLines(round: TaskDetails["history"][number]): Text[] {
  const { number, check, oldTests, review, failure, waitsFor } = round;
  const passed = waitsFor ? styled("yellow", `needs ${waitsFor}`) : styled("green", "passed");
  return [
    "",
    [styled("bold", `Round ${number}`), "  ", failure ? styled("red", failure.message) : passed],
    ...checkLines(check, ""),
    ...checkLines(oldTests, " with the old tests"),
    ...review ? [styled("dim", `  ${review.reviewer}:`), ...indented(review.text)] : [],
  ];
}

function checkLines(check: TaskDetails["history"][number]["check"], how: string): Text[] {
  if (!check) return [];
  const heading = styled("dim", `  $ ${check.command}  (exit code ${check.exitCode}${how})`);
  return [heading, ...check.exitCode === 0 ? [] : indented(check.output)];
}

function section(heading: string, text: string | null): Text[] {
  return text?.trim() ? ["", styled("bold", heading), ...indented(text)] : [];
}

function indented(text: string): string[] {
  return text.trim() ? text.trimEnd().split(/\r?\n/).map((line) => `    ${line}`.trimEnd()) : [];
}
