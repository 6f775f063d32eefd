import { answerAsk } from "../../team/turn/ask/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { AFTER_WORK_APPROVAL } from "./view.ts";

export default defineCommand({
  usage: 'ID ["WHY"]',
  about:
    "The member's turn goes on, or a task's work gets another round. It is told the reason, if you give one.",
  examples: ['lmctl deny ask_4 "Use the staging database"'],
  flags: { json: JSON_FLAG },
  arity: [1, 2],
  async run(args, { channel, caller }): Promise<void> {
    const [given, reason] = args.positionals;
    const { id, member, text, tool } = answerAsk(await caller(), given, { type: "deny", reason });
    if (args.has("json")) return printJson(channel, { id, member, status: "denied" });
    channel.out(`Denied ${id}: ${text}`);
    if (tool === null) channel.err(AFTER_WORK_APPROVAL);
  },
});
