import { lanes } from "../../team/messages/mod.ts";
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
    const { store } = (await caller()).runtime;
    const messages = lanes(store).flatMap(({ messages }) => messages).sort((a, b) => a.id - b.id);
    printMessages(channel, messages, { store, json: args.has("json"), empty: "No pending mail." });
  },
});
