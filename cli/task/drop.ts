import { shortPath } from "../../team/base/platform/mod.ts";
import { dropTasks } from "../../team/backlog/task/mod.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { labelled, styled } from "../output/text.ts";
import { animate } from "../turns/progress.ts";
import { printRunHint, remarkOn, TASK_FLAGS, taskJson } from "./view.ts";

export default defineCommand({
  usage: "ID...",
  about: "A landed task leaves the branch, and the commits after it are checked again, with no " +
    "turn. A running one is stopped, and its folder is removed, with the files that git ignores. " +
    "The work stays as a commit, and `task retry` brings it back.",
  examples: ["lmctl task drop t3", "lmctl task drop t3 t7"],
  flags: TASK_FLAGS,
  arity: [1, Infinity],
  async run(args, { channel, caller: open }): Promise<void> {
    const caller = await open();
    const json = args.has("json");
    let check = "";
    const listener = {
      trying: (command: string): void => void (check = command),
      warned: (text: string): void => channel.err(labelled("warning", text)),
    };
    const spinner = json
      ? undefined
      : animate(channel, (frame) => [[styled("cyan", frame), " Dropping  ", styled("dim", check)]]);
    const request = { team: args.text("team"), ids: args.positionals, listener };
    const { tasks, others } = await dropTasks(caller, request).finally(() =>
      spinner?.[Symbol.dispose]()
    );
    if (json) {
      const all = { tasks: tasks.map(taskJson), others: others.map(taskJson) };
      return printJson(channel, { ...tasks.length === 1 ? taskJson(tasks[0]) : {}, ...all });
    }
    for (const { id, state, worktree, branch } of tasks) {
      const place = worktree ? shortPath(worktree, caller.cwd) : branch;
      channel.out(
        state === "landed"
          ? `Dropped the revision of ${id}; what you took stays`
          : `Dropped ${id}${place ? `; its work stays in ${place}` : ""}`,
      );
    }
    for (const task of others) channel.out(`${task.id} is ${task.state}: ${remarkOn(task)}`);
    if (others.some(({ state }) => state === "queued")) printRunHint(channel, caller, args);
  },
});
