import { LmctlError } from "../../team/error.ts";
import {
  awaitMessage,
  collectReply,
  findRelay,
  isOpen,
  type MessageSummary,
  readMessage,
  storedReply,
} from "../../team/talk/mail/mod.ts";
import { defineCommand, JSON_FLAG, waitFlag } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { labelled } from "../output/text.ts";
import { printReply } from "../turns/reply.ts";
import { messageJson } from "./message_view.ts";

export default defineCommand({
  usage: "ID",
  about: "It fails if there is no reply, and says why. Inside a turn, ID defaults to the last " +
    "message that the member sent.",
  examples: ["lmctl mail read msg_12 --wait"],
  flags: { wait: waitFlag("Wait until the message is answered or has failed"), json: JSON_FLAG },
  arity: [0, 1],
  async run(args, { channel, caller: open }): Promise<number | void> {
    const waitMs = args.duration("wait");
    const json = args.has("json");
    const caller = await open();
    // In `mail read --wait 12`, the number is the id.
    const idAsWait = args.positionals.length === 0 && /^\d+$/.test(args.text("wait") ?? "");
    const id = idAsWait ? args.text("wait") : args.positionals[0];
    let message: MessageSummary = readMessage(caller, id);
    const { name } = message;
    if (waitMs !== undefined) {
      if (message.state === "queued" && !findRelay()?.draining) {
        const way = `\`lmctl mail deliver ${name}\` or \`lmctl serve start\` delivers it`;
        channel.progress(labelled("notice", `waiting: ${name} is queued, and ${way}`));
      }
      const limits = { waitMs: idAsWait ? Infinity : waitMs, gone: channel.gone };
      message = await awaitMessage(caller, message, limits);
    }

    if (message.state === "delivered") {
      return printReply(storedReply(caller, name), { channel, caller, json });
    }
    if (message.state === "failed") {
      collectReply(caller, message.id);
      throw new LmctlError(
        message.errorKind ?? "provider_error",
        `${name} failed: ${message.error}`,
        {
          details: { message_id: name },
        },
      );
    }
    if (json) {
      printJson(channel, { status: message.state, ...messageJson(message) });
      return 1;
    }
    const state = message.state.replace("_", " ");
    const history = `\`lmctl mail history ${name}\` shows the message`;
    const [lack, hint] = isOpen(message)
      ? ["no reply yet", `add --wait; ${history}`]
      : ["no reply", history];
    throw new LmctlError("invalid", `${name} has ${lack}: it is ${state}`, { hint });
  },
});
