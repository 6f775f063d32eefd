import { messageHistory } from "../../team/observe/mod.ts";
import { isoTime, localTime } from "../../team/time.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { stateText } from "../output/cells.ts";
import { printJson, printLines } from "../output/channel.ts";
import { table } from "../output/layout.ts";
import { styled } from "../output/text.ts";
import { messageJson, nameOf } from "./message_view.ts";

export default defineCommand({
  usage: "ID",
  examples: ["lmctl mail history msg_12"],
  flags: { json: JSON_FLAG },
  arity: [1, 1],
  async run(args, { channel, caller: open }): Promise<void> {
    const { message, text, replyText, steps } = messageHistory(await open(), args.positionals[0]);
    if (args.has("json")) {
      const history = steps.map((step) => ({ ...step, at: isoTime(step.at) }));
      return printJson(channel, { ...messageJson(message), text, replyText, history });
    }
    const lane = `${nameOf(message.sender)} → ${nameOf(message.receiver)}`;
    printLines(channel, [
      [styled("bold", message.name), `  ${lane}  `, stateText(message.state)],
      ...table(
        steps.map((
          { at, event, detail },
        ) => [`  ${localTime(at)}`, stateText(event), detail ?? ""]),
      ),
      ...["", styled("bold", "Text"), text],
      ...replyText === null ? [] : ["", styled("bold", "Reply"), replyText],
    ]);
  },
});
