import { answerAsk } from "../../team/turn/ask/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";

export default defineCommand({
  usage: 'ID "TEXT"',
  about: "A member that no longer waits gets the answer with its next turn. The first answer wins.",
  examples: ['lmctl answer ask_3 "Use Postgres"'],
  flags: { json: JSON_FLAG },
  arity: [2, 2],
  async run(args, { channel, caller }): Promise<void> {
    const [given, text] = args.positionals;
    const { id, member, waiting } = answerAsk(await caller(), given, { type: "answer", text });
    if (args.has("json")) return printJson(channel, { id, member, status: "answered", waiting });
    channel.out(`Answered ${id}${waiting ? "" : `: ${member} gets it with its next turn`}`);
  },
});
