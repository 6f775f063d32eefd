import { shortPath } from "../../team/base/platform/mod.ts";
import { dropTask } from "../../team/backlog/task/mod.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { TASK_FLAGS, taskJson, taskNameIn } from "./view.ts";

export default defineCommand({
  usage: "ID",
  about: "A running task is stopped first. Its worktree is kept, and `task retry` brings it back.",
  examples: ["lmctl task drop t3"],
  flags: TASK_FLAGS,
  arity: [1, 1],
  async run(args, { channel, caller: open }): Promise<void> {
    const caller = await open();
    const task = await dropTask(caller, taskNameIn(args));
    if (args.has("json")) return printJson(channel, taskJson(task));
    const kept = task.worktree ? `; its work stays in ${shortPath(task.worktree, caller.cwd)}` : "";
    channel.out(`Dropped ${task.id}${kept}`);
  },
});
