import { sentMail } from "../../team/talk/mail/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { sinceIn } from "../observe/age.ts";
import { SINCE_FLAG, TO_FLAG } from "./filter_flags.ts";
import { printMessages } from "./message_view.ts";

const STATES = ["queued", "in_flight", "delivered", "failed", "cancelled", "acked"] as const;

export default defineCommand({
  usage: "",
  about: "A member sees its own, and an operator sees everyone's.",
  examples: ["lmctl mail sent -n 50"],
  flags: {
    to: TO_FLAG,
    status: { value: "STATE", help: `Only those in one state: ${STATES.join(", ")}` },
    since: SINCE_FLAG,
    limit: { short: "n", value: "N", help: "How many (default 20)" },
    json: JSON_FLAG,
  },
  arity: [0, 0],
  async run(args, { channel, caller: open }): Promise<void> {
    const filter = {
      to: args.text("to"),
      state: args.choice("status", STATES),
      since: sinceIn(args),
      limit: args.count("limit") ?? 20,
    };
    const messages = sentMail(await open(), filter);
    printMessages(channel, messages, { json: args.has("json"), empty: "No messages." });
  },
});
