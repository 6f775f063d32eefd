import { cancelMessage, readMessage } from "../../team/talk/mail/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";

export default defineCommand({
  usage: "ID",
  about: "A message that is queued, parked or waiting for its member is never delivered. " +
    "`lmctl mail history` still shows it.",
  examples: ["lmctl mail cancel msg_12"],
  flags: { json: JSON_FLAG },
  arity: [1, 1],
  async run(args, { channel, caller: open }): Promise<void> {
    const caller = await open();
    const { id, name, state } = readMessage(
      caller,
      String(cancelMessage(caller, args.positionals[0])),
    );
    if (args.has("json")) printJson(channel, { id, message_id: name, state });
    else channel.out(`${name} is ${state}`);
  },
});
