import { isWorkFailure } from "../../team/error.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import { showTask, type TaskDetails } from "../../team/backlog/task/mod.ts";
import { price } from "../../team/words.ts";
import { defineCommand } from "../command.ts";
import { printJson, printLines } from "../output/channel.ts";
import { table } from "../output/layout.ts";
import { labelled, styled, type Text } from "../output/text.ts";
import { remarkOn, TASK_FLAGS, taskCommand, taskJson, taskNameIn, taskRow } from "./view.ts";

export default defineCommand({
  usage: "ID",
  examples: ["lmctl task show t3"],
  flags: TASK_FLAGS,
  arity: [1, 1],
  async run(args, { channel, caller: open }): Promise<void> {
    const caller = await open();
    const task = showTask(caller, taskNameIn(args));
    if (args.has("json")) return printJson(channel, taskJson(task));
    const [id, state] = taskRow(task);
    const remark = remarkOn(task).replace(/^failed its check: /, "");
    const facts = {
      state: [state, task.changes || task.reason ? `: ${remark}` : ""],
      member: task.member,
      after: task.after.join(", "),
      check: task.check,
      cost: task.rounds > 0 && price(task),
      branch: task.branch,
      commit: task.commit?.slice(0, 12),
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
      ...section(
        "Why",
        isWorkFailure(task.errorKind) || !task.errorKind ? null : task.reason,
      ),
    ]);
    if (task.state !== "failed") return;
    channel.progress(
      labelled("hint", `${taskCommand(args, "retry", task.id, "NOTE")} goes on from here`),
    );
  },
});

function roundLines({ number, check, review, failure }: TaskDetails["history"][number]): Text[] {
  const outcome = failure ? styled("red", failure.message) : styled("green", "passed");
  return [
    "",
    [styled("bold", `Round ${number}`), "  ", outcome],
    ...check ? [styled("dim", `  $ ${check.command}  (exit code ${check.exitCode})`)] : [],
    ...check && check.exitCode !== 0 ? indented(check.output) : [],
    ...review ? [styled("dim", `  ${review.reviewer}:`), ...indented(review.text)] : [],
  ];
}

function section(heading: string, text: string | null): Text[] {
  return text?.trim() ? ["", styled("bold", heading), ...indented(text)] : [];
}

function indented(text: string): string[] {
  return text.trim() ? text.trimEnd().split(/\r?\n/).map((line) => `    ${line}`.trimEnd()) : [];
}
