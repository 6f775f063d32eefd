import { listTasks, nextRun } from "../../team/backlog/task/mod.ts";
import { mayExist } from "../../team/base/platform/mod.ts";
import { answerAsk } from "../../team/turn/ask/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { labelled } from "../output/text.ts";

export default defineCommand({
  usage: 'ID "TEXT"',
  about: "A member that no longer waits gets the answer with its next turn. The first answer wins.",
  examples: ['lmctl answer ask_3 "Use Postgres"'],
  flags: { json: JSON_FLAG },
  arity: [2, 2],
  async run(args, { channel, caller: open }): Promise<void> {
    const [given, text] = args.positionals;
    const caller = await open();
    const { id, member, team, waiting } = answerAsk(caller, given, { type: "answer", text });
    if (args.has("json")) return printJson(channel, { id, member, status: "answered", waiting });
    channel.out(`Answered ${id}${waiting ? "" : `: ${member} gets it with its next turn`}`);
    // A task's session is named after its member and the task.
    const name = member.split("/").at(1);
    if (waiting || !name || !mayExist(team)) return;
    const { command, isRunning } = nextRun(caller, team);
    if (isRunning || !listTasks(caller, team).some((task) => task.id === name)) return;
    channel.progress(labelled("hint", `no run is going; \`${command}\` starts one`));
  },
});
