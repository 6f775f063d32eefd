import { pendingMail } from "../../team/mail/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printMessages } from "./message_view.ts";

export default defineCommand({
  usage: "",
  about: "That is every message that is queued, being delivered, or parked as failed. " +
    "`lmctl status` says why a lane waits.",
  examples: ["lmctl mail pending"],
  flags: { json: JSON_FLAG },
  arity: [0, 0],
  async run(args, { channel, caller }): Promise<void> {
    const messages = pendingMail(await caller());
    printMessages(channel, messages, { json: args.has("json"), empty: "No pending mail." });
  },
});
