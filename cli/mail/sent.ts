import { sentMail } from "../../team/mail/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printMessages } from "./message_view.ts";

export default defineCommand({
  usage: "",
  about: "A member sees its own, and an operator sees everyone's.",
  examples: ["lmctl mail sent -n 50"],
  flags: { limit: { short: "n", value: "N", help: "How many (default 20)" }, json: JSON_FLAG },
  arity: [0, 0],
  async run(args, { channel, caller: open }): Promise<void> {
    const limit = args.count("limit") ?? 20;
    const messages = sentMail(await open(), limit);
    printMessages(channel, messages, { json: args.has("json"), empty: "No messages." });
  },
});
