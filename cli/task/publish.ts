import { publishTasks } from "../../team/backlog/task/mod.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { errorJson, printError } from "../output/errors.ts";
import { labelled } from "../output/text.ts";
import { printPublished } from "./published.ts";
import { TASK_FLAGS } from "./view.ts";

export default defineCommand({
  usage: "[ID...]",
  about: "Each task gets a branch with only its commit on the remote's base, and a pull request, " +
    "through your own gh. With no ids it takes all that have landed. It pays for no turn, and " +
    "giving it twice changes nothing.",
  examples: ["lmctl task publish --dry-run", "lmctl task publish t1 t4 --draft"],
  flags: {
    "draft": { help: "Open the pull requests as drafts" },
    "dry-run": { help: "Show what would be published, and push nothing" },
    ...TASK_FLAGS,
  },
  arity: [0, Infinity],
  async run(args, { channel, caller }): Promise<number> {
    const [json, dryRun] = [args.has("json"), args.has("dry-run")];
    const { ok, tasks, fault } = await publishTasks(await caller(), {
      ...{ team: args.text("team"), ids: args.positionals, draft: args.has("draft"), dryRun },
      listener: {
        published: (task) => json || printPublished(channel, task, { dryRun }),
        noticed: (text) => channel.err(labelled("notice", text)),
        warned: (text) => channel.err(labelled("warning", text)),
      },
    });
    if (json) {
      printJson(channel, { ...fault ? errorJson(fault) : { status: ok ? "ok" : "error" }, tasks });
    } else if (fault) printError(channel, fault);
    else if (tasks.length === 0) channel.out("There is nothing to publish");
    return ok ? 0 : 1;
  },
});
