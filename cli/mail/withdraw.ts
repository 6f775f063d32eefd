import { readMessage, withdrawMessage } from "../../team/mail/mod.ts";
import { type Command, defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";

export const ack: Command = withdrawal("ack", "acked");
export const cancel: Command = withdrawal("cancel", "cancelled");

function withdrawal(verb: string, state: "acked" | "cancelled"): Command {
  return defineCommand({
    usage: "ID",
    about:
      "A message that is queued, parked or waiting for its member is never delivered. `lmctl mail history` still shows it.",
    examples: [`lmctl mail ${verb} msg_12`],
    flags: { json: JSON_FLAG },
    arity: [1, 1],
    async run(args, { channel, caller: open }): Promise<void> {
      const caller = await open();
      const id = withdrawMessage(caller, args.positionals[0], state);
      const { name } = readMessage(caller, String(id));
      if (args.has("json")) printJson(channel, { id, message_id: name, state });
      else channel.out(`${name} is ${state}`);
    },
  });
}
