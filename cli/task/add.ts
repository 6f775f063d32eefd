import { LmctlError } from "../../team/error.ts";
import { splitNames } from "../../team/talk/inbox/mod.ts";
import { addTasks, type NewTask, readTaskList, taskFromText } from "../../team/backlog/task/mod.ts";
import { count } from "../../team/words.ts";
import { defineCommand } from "../command.ts";
import { printJson, printLines } from "../output/channel.ts";
import { table } from "../output/layout.ts";
import { labelled, styled } from "../output/text.ts";
import { TASK_FLAGS, taskCommand, taskJson } from "./view.ts";

const MOST_SHOWN = 30;
const LIST_FILE = /^\S+\.(md|json|txt)$/i;

export default defineCommand({
  usage: '"TEXT" | --from FILE',
  about: "The first line of TEXT is the task's title. --from takes a Markdown list or JSON, and " +
    "reading the same list again adds only what is new.",
  examples: [
    'lmctl task add "Retry failed payments" --id retry --for Coder',
    "lmctl task add --from TODO.md",
    "gh issue list --json number,title,body | lmctl task add --from -",
  ],
  flags: {
    "from": { value: "FILE", help: "Add each item of a list, or with - of stdin" },
    "id": { value: "ID", help: "The task's id. Default: t1, t2 and so on" },
    "after": { value: "ID,…", help: "Start only once these tasks have landed" },
    "for": { value: "MEMBER", help: "The member whose line it runs on. Default: each in turn" },
    "check": { value: "CMD", help: "A shell command that it must pass, besides the member's" },
    ...TASK_FLAGS,
  },
  arity: [0, 1],
  async run(args, { channel, caller: open }): Promise<void> {
    const [[text], from, id] = [args.positionals, args.text("from"), args.text("id")];
    if ((text === undefined) === (from === undefined)) {
      throw new LmctlError("usage", "Give the task's text or --from, and not both");
    }
    if (from !== undefined && id !== undefined) {
      throw new LmctlError("usage", "--id is for one task, not for a list");
    }
    if (text !== undefined && LIST_FILE.test(text)) {
      channel.err(labelled("warning", `the task is just the words "${text}"`));
      channel.err(labelled("hint", `${taskCommand(args, "add", "--from", text)} reads a list`));
    }
    const source = from === "-" ? "the input" : from ?? "";
    const given: NewTask[] = from === undefined
      ? [{ ...taskFromText(text), id }]
      : readTaskList(await channel.read(from), source);
    const after = splitNames(args.text("after") ?? "");
    const tasks = given.map((task) => ({
      ...task,
      after: [...new Set([...task.after ?? [], ...after])],
      for: task.for ?? args.text("for"),
      check: task.check ?? args.text("check")?.trim(),
    }));

    const caller = await open();
    const { added, known } = addTasks(caller, args.text("team"), tasks);
    if (args.has("json")) {
      const only = from === undefined && { id: added[0].id };
      return printJson(channel, {
        ...only,
        added: added.length,
        known,
        tasks: added.map(taskJson),
      });
    }
    const shown = added.length > MOST_SHOWN ? [] : added;
    printLines(
      channel,
      table(shown.map(({ id, title }) => [["Added ", styled("bold", id)], title])),
    );
    if (from === undefined) return;
    const there = known > 0 ? `; ${known} had been added before` : "";
    channel.out(`${count(added.length, "new task")} in ${source}${there}`);
    if (added.length > 0 && !caller.turn) {
      channel.progress(labelled("hint", `${taskCommand(args, "run")} starts them`));
    }
  },
});
