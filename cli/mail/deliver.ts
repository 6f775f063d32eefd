import { deliverMessage, findRelay, readMessage } from "../../team/talk/mail/mod.ts";
import { senderOf } from "../../team/programs/runtime/mod.ts";
import { defineCommand, JSON_FLAG, waitFlag } from "../command.ts";
import { CAP_FLAGS, capsIn } from "../turns/limits.ts";
import { Progress } from "../turns/progress.ts";
import { printReply } from "../turns/reply.ts";

export default defineCommand({
  usage: "ID",
  about:
    "All that is queued in the lane goes, in as few turns as fit, and each reply is printed. " +
    "The sender gets it too. A message that was parked as failed is tried again. If its cap ran out, give a new one.",
  examples: ["lmctl mail deliver msg_12"],
  flags: { wait: waitFlag("Wait for a busy receiver"), ...CAP_FLAGS, json: JSON_FLAG },
  arity: [1, 1],
  async run(args, { channel, caller: open }): Promise<void> {
    const limits = { waitMs: args.duration("wait"), ...capsIn(args) };
    const caller = await open();
    // With no relay, a queued reply would never move. The sender gets it in its next turn instead.
    const replyBack = findRelay()?.draining && !senderOf(caller);
    using progress = new Progress(channel);
    const options = { ...limits, replyBack, watch: progress.watch };
    for await (const result of deliverMessage(caller, args.positionals[0], options)) {
      const { name } = readMessage(caller, String(result.messageId));
      await printReply({ ...result, name }, { channel, caller, json: args.has("json") });
    }
  },
});
