import { shortPath } from "../../team/base/platform/mod.ts";
import { dropTask } from "../../team/backlog/task/mod.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { TASK_FLAGS, taskJson, taskNameIn } from "./view.ts";

export default defineCommand({
  usage: "ID",
  about:
    "A running task is stopped first. Its folder is removed, with the files that git ignores. " +
    "Its work stays as a commit until `lmctl prune`, and `task retry` brings it back.",
  examples: ["lmctl task drop t3"],
  flags: TASK_FLAGS,
  arity: [1, 1],
  async run(args, { channel, caller: open }): Promise<void> {
    const caller = await open();
    const task = await dropTask(caller, taskNameIn(args));
    if (args.has("json")) return printJson(channel, taskJson(task));
    const place = task.worktree ? shortPath(task.worktree, caller.cwd) : task.branch;
    channel.out(`Dropped ${task.id}${place ? `; its work stays in ${place}` : ""}`);
  },
});
