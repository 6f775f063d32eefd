import { readMessage, wasSeen } from "../../team/talk/mail/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { messageJson } from "./message_view.ts";

export default defineCommand({
  usage: "ID",
  about: "Say whether a message is known to have reached its receiver's model. A message can be " +
    "seen and not answered, or acknowledged and not seen.",
  examples: ["lmctl mail seen msg_12"],
  flags: { json: JSON_FLAG },
  arity: [1, 1],
  async run(args, { channel, caller: open }): Promise<void> {
    const caller = await open();
    const message = readMessage(caller, args.positionals[0]);
    const seen = wasSeen(caller, message.id);
    if (args.has("json")) return printJson(channel, { ...messageJson(message), seen });
    const { name, receiver, state } = message;
    const verdict = seen ? "was seen" : "isn't known to have been seen";
    channel.out(`${name} ${verdict} by ${receiver.alias}; it is ${state.replace("_", " ")}`);
  },
});
