import { LmctlError } from "../../team/error.ts";
import { splitNames } from "../../team/talk/inbox/mod.ts";
import { addList, addTask, listFrom, taskFromText } from "../../team/backlog/task/mod.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { labelled, styled } from "../output/text.ts";
import { addFromIssues } from "./add_issues.ts";
import { printListChanges } from "./list_changes.ts";
import { printRunHint, TASK_FLAGS, taskCommand, taskJson } from "./view.ts";

const LIST_FILE = /^\S+\.(md|jsonl?|[ct]sv|txt)$/i;

export default defineCommand({
  usage: '"TEXT" | --from FILE | --issues LABEL',
  about: "The first line of TEXT is the task's title. --from takes a list in Markdown, JSON or " +
    "CSV. Reading it again adds what is new, and updates the tasks that haven't started.",
  examples: [
    'lmctl task add "Retry failed payments" --id retry --for Coder',
    "lmctl task add --from TODO.md --dry-run",
    "lmctl task add --issues ready",
  ],
  flags: {
    "from": { value: "FILE", help: "Add each item of a list, or with - of stdin" },
    "issues": { value: "LABEL", help: "Add each open GitHub issue with this label" },
    "dry-run": { help: "Show what reading the list would do, and change nothing" },
    "id": { value: "ID", help: "The task's id. Default: t1, t2 and so on" },
    "after": { value: "ID,…", help: "Start only once these tasks have landed" },
    "for": { value: "MEMBER", help: "The member whose line it runs on. Default: each in turn" },
    "check": { value: "CMD", help: "A shell command that it must pass, besides the member's" },
    ...TASK_FLAGS,
  },
  arity: [0, 1],
  async run(args, { channel, caller: open }): Promise<void> {
    const [[text], from, id] = [args.positionals, args.text("from"), args.text("id")];
    const label = args.text("issues")?.trim();
    if ([text, from, label].filter((given) => given !== undefined).length !== 1) {
      throw new LmctlError("usage", "Give the task's text or --from or --issues, and only one");
    }
    if (text === undefined && id !== undefined) {
      throw new LmctlError("usage", "--id is for one task, not for a list");
    }
    if (text !== undefined && LIST_FILE.test(text)) {
      channel.err(labelled("warning", `the task is just the words "${text}"`));
      channel.err(labelled("hint", `${taskCommand(args, "add", "--from", text)} reads a list`));
    }
    if (text !== undefined && args.has("dry-run")) {
      throw new LmctlError("usage", "--dry-run is for a list, with --from or --issues");
    }
    const [team, after] = [args.text("team"), splitNames(args.text("after") ?? "")];
    const withFlags = <Task extends { after?: string[]; for?: string; check?: string }>(
      task: Task,
    ): Task => ({
      ...task,
      after: [...new Set([...task.after ?? [], ...after])],
      for: task.for ?? args.text("for"),
      check: task.check ?? args.text("check")?.trim(),
    });

    if (label !== undefined) {
      const request = withFlags({ team, label, after, dryRun: args.has("dry-run") });
      return await addFromIssues(request, { channel, caller: await open(), args });
    }
    if (from === undefined) {
      const given = withFlags({ ...taskFromText(text), id, after });
      const caller = await open();
      const task = addTask(caller, team, given);
      if (!args.has("json")) {
        channel.out(["Added ", styled("bold", task.id), "  ", task.title]);
        return printRunHint(channel, caller, args);
      }
      return printJson(channel, { id: task.id, added: 1, known: 0, tasks: [taskJson(task)] });
    }
    const file = { path: from, text: await channel.read(from) };
    const caller = await open();
    const { name, items, warning } = await listFrom(caller, team, file);
    const dryRun = args.has("dry-run");
    const changes = addList(caller, team, { name, items: items.map(withFlags), dryRun });
    if (warning) channel.err(labelled("warning", warning));
    printListChanges(channel, changes, { args, source: from === "-" ? "the input" : from });
    if (changes.added.length > 0 && !dryRun && !args.has("json")) {
      printRunHint(channel, caller, args);
    }
  },
});
