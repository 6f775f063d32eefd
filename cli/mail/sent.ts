import { currentMessage } from "../../team/messages/mod.ts";
import { senderOf } from "../../team/runtime/mod.ts";
import { sentMessages } from "../../team/store/mod.ts";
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
    const caller = await open();
    const { store } = caller.runtime;
    const messages = sentMessages(store, limit, senderOf(caller)?.id).reverse().map((message) =>
      currentMessage(store, message)
    );
    printMessages(channel, messages, { store, json: args.has("json"), empty: "No messages." });
  },
});
