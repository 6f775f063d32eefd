import { taskDiff } from "../../team/backlog/task/mod.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { colouredPatch } from "../output/patch.ts";
import { labelled } from "../output/text.ts";
import { TASK_FLAGS, taskNameIn } from "./view.ts";

export default defineCommand({
  usage: "ID",
  about:
    "That is the commit that it landed as, the work that waits for your approval, or else what " +
    "is in its folder so far.",
  examples: ["lmctl task diff t3"],
  flags: TASK_FLAGS,
  arity: [1, 1],
  async run(args, { channel, caller }): Promise<void> {
    const name = taskNameIn(args);
    const diff = await taskDiff(await caller(), name);
    if (args.has("json")) printJson(channel, { id: name.id, ...diff });
    else if (diff.patch !== "") channel.out(colouredPatch(diff.patch));
    else channel.err(labelled("notice", `${name.id} has changed nothing`));
  },
});
