import { retryTask } from "../../team/backlog/task/mod.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { TASK_FLAGS, taskCommand, taskJson, taskNameIn } from "./view.ts";

export default defineCommand({
  usage: 'ID ["NOTE"]',
  about: "It goes on in the same session and folder, with new rounds. The tasks that it " +
    "blocked are queued again too. A task that is blocked only by one that changed nothing goes ahead.",
  examples: ['lmctl task retry t3 "Keep the old API working"'],
  flags: TASK_FLAGS,
  arity: [1, 2],
  async run(args, { channel, caller }): Promise<void> {
    const task = retryTask(await caller(), taskNameIn(args), args.positionals[1]);
    if (args.has("json")) return printJson(channel, taskJson(task));
    channel.out(
      `${task.id} is ${task.state} again. If no run is going, ${
        taskCommand(args, "run")
      } starts it`,
    );
  },
});
