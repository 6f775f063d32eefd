import { LmctlError } from "../../team/error.ts";
import { openTerminal } from "../../team/talk/member/mod.ts";
import { resolveAddress } from "../../team/members/teamfile/mod.ts";
import { addressIn } from "../arguments.ts";
import { defineCommand, waitFlag } from "../command.ts";
import { shareCtrlC } from "../signals.ts";
import { warnOf } from "./progress.ts";

export default defineCommand({
  usage: "MEMBER",
  about: "The member is busy until you leave, and its queued mail waits.",
  examples: ["lmctl terminal team.lmctl:Coder"],
  flags: { wait: waitFlag("Wait for a busy member") },
  arity: [1, 2],
  async run(args, { channel, inTurn, caller: open }): Promise<number> {
    if (inTurn) throw new LmctlError("access_denied", "A terminal is for a person, not for a turn");
    const caller = await open();
    const { member } = resolveAddress(caller, addressIn(args.positionals));
    using shared = new DisposableStack();
    const code = await openTerminal(caller, member, {
      waitMs: args.duration("wait"),
      watch(turn, activity): void {
        // The calls that it makes must not write over the provider's screen.
        if (turn.parent) return;
        if (activity.type === "start") shared.use(shareCtrlC());
        warnOf(channel, turn, activity);
      },
    });
    return code === 0 ? 0 : 1;
  },
});
