import { listTasks, tally } from "../../team/backlog/task/mod.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { table } from "../output/layout.ts";
import { lookAtTeam, TASK_FLAGS, taskCommand, taskJson, taskRow } from "./view.ts";

export default defineCommand({
  usage: "",
  examples: ["lmctl task list"],
  flags: TASK_FLAGS,
  arity: [0, 0],
  async run(args, { channel, caller: open }): Promise<void> {
    const caller = await open();
    await lookAtTeam(channel, caller, args);
    const tasks = listTasks(caller, args.text("team"));
    if (args.has("json")) return printJson(channel, { tasks: tasks.map(taskJson) });
    if (tasks.length === 0) {
      return channel.out(`There are no tasks. ${taskCommand(args, "add", "TEXT")} adds one`);
    }
    // One write, since there may be thousands of lines.
    channel.out(table(tasks.map((task) => taskRow(task)), [4]).map((line) => [line, "\n"]));
    channel.out(tally(tasks));
  },
});
