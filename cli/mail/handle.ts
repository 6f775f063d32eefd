import { handleMessage } from "../../team/talk/mail/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { messageJson } from "./message_view.ts";

export default defineCommand({
  usage: "ID",
  about: "Say that you, a member, are acting on a message. `lmctl mail tree` then shows what you " +
    "send under it, for an hour or until `lmctl mail ack`. It doesn't take the message out of its lane.",
  examples: ["lmctl mail handle msg_12"],
  flags: { json: JSON_FLAG },
  arity: [1, 1],
  async run(args, { channel, caller }): Promise<void> {
    const message = handleMessage(await caller(), args.positionals[0]);
    if (args.has("json")) printJson(channel, { ...messageJson(message), handling: true });
    else channel.out(`Handling ${message.name}`);
  },
});
