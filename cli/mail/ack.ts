import { ackMessage, readMessage } from "../../team/talk/mail/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { withoutTerminalize } from "../other_tools.ts";
import { printJson } from "../output/channel.ts";

export default defineCommand({
  usage: "ID",
  about: "A message that is queued, parked or waiting for its member is then never delivered. " +
    "`lmctl mail history` still shows it, with the note.",
  examples: ['lmctl mail ack msg_12 --note "done by hand"'],
  flags: { note: { value: "TEXT", help: "What was done about it" }, json: JSON_FLAG },
  arity: [1, 1],
  translate: withoutTerminalize,
  async run(args, { channel, caller: open }): Promise<void> {
    const caller = await open();
    const id = ackMessage(caller, args.positionals[0], args.text("note"));
    const { name, state } = readMessage(caller, String(id));
    if (args.has("json")) printJson(channel, { id, message_id: name, state });
    else channel.out(`${name} is acked`);
  },
});
