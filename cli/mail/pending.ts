import { pendingMail } from "../../team/talk/mail/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { withReceiverAsTo } from "../other_tools.ts";
import { TO_FLAG } from "./filter_flags.ts";
import { printMessages } from "./message_view.ts";

export default defineCommand({
  usage: "",
  about: "That is every message that is queued, being delivered, or failed and waiting for you. " +
    "`lmctl status` says why a lane waits.",
  examples: ["lmctl mail pending"],
  flags: {
    to: TO_FLAG,
    limit: { short: "n", value: "N", help: "Only the N oldest" },
    json: JSON_FLAG,
  },
  arity: [0, 0],
  translate: withReceiverAsTo,
  async run(args, { channel, caller }): Promise<void> {
    const filter = { to: args.text("to"), limit: args.count("limit") };
    const messages = pendingMail(await caller(), filter);
    printMessages(channel, messages, { json: args.has("json"), empty: "No pending mail." });
  },
});
