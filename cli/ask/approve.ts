import { answerAsk } from "../../team/turn/ask/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { AFTER_WORK_APPROVAL } from "./view.ts";

export default defineCommand({
  usage: "ID",
  examples: ["lmctl approve ask_4", "lmctl approve ask_4 --always"],
  flags: {
    always: { help: "Also add it to the member's unconfined=, to run outside the sandbox" },
    json: JSON_FLAG,
  },
  arity: [1, 1],
  async run(args, { channel, caller }): Promise<void> {
    const always = args.has("always");
    const answer = { type: "approve", always } as const;
    const { id, member, text, tool } = answerAsk(await caller(), args.positionals[0], answer);
    if (args.has("json")) return printJson(channel, { id, member, status: "approved", always });
    channel.out(
      `Approved ${id}${always ? `, and added it to ${member}'s unconfined=` : ""}: ${text}`,
    );
    if (tool === null) channel.err(AFTER_WORK_APPROVAL);
  },
});
