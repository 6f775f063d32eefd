import { deliverMessage, findRelay, readMessage } from "../../team/mail/mod.ts";
import { senderOf } from "../../team/runtime/mod.ts";
import { defineCommand, JSON_FLAG, waitFlag } from "../command.ts";
import { CAP_FLAGS, capsIn } from "../turns/limits.ts";
import { Progress } from "../turns/progress.ts";
import { printReply } from "../turns/reply.ts";

export default defineCommand({
  usage: "ID",
  about: "All that is queued in the lane goes as one turn, and the reply is printed. The sender " +
    "gets it too. A message that was parked as failed is tried again. If its cap ran out, give a new one.",
  examples: ["lmctl mail deliver msg_12"],
  flags: { wait: waitFlag("Wait for a busy receiver"), ...CAP_FLAGS, json: JSON_FLAG },
  arity: [1, 1],
  async run(args, { channel, caller: open }): Promise<void> {
    const limits = { waitMs: args.duration("wait"), ...capsIn(args) };
    const caller = await open();
    // With no relay, a queued reply would never move. The sender gets it in its next turn instead.
    const replyBack = findRelay()?.draining && !senderOf(caller);
    const progress = new Progress(channel);
    const outcome = await deliverMessage(caller, args.positionals[0], {
      ...limits,
      replyBack,
      watch: progress.watch,
    })
      .finally(() => progress[Symbol.dispose]());
    const { name } = readMessage(caller, String(outcome.messageId));
    await printReply({ ...outcome, name }, { channel, caller, json: args.has("json") });
  },
});
