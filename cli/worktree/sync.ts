import { syncWork } from "../../team/talk/member/mod.ts";
import { resolveAddress } from "../../team/members/teamfile/mod.ts";
import { count } from "../../team/words.ts";
import { addressIn } from "../arguments.ts";
import { defineCommand, JSON_FLAG, waitFlag } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { labelled } from "../output/text.ts";

export default defineCommand({
  usage: "MEMBER",
  about: "Its uncommitted work is kept. Files that conflict get conflict markers, and the member " +
    "is told to resolve them at its next turn.",
  examples: ["lmctl sync team.lmctl:Coder"],
  flags: { wait: waitFlag("Wait for the member's running turn to end"), json: JSON_FLAG },
  arity: [1, 2],
  async run(args, { channel, caller: open }): Promise<void> {
    const waitMs = args.duration("wait");
    const caller = await open();
    const { member } = resolveAddress(caller, addressIn(args.positionals));
    const { branch, from, commits, conflicts } = await syncWork(caller, member, waitMs);
    if (conflicts.length > 0) {
      const told = `${member.alias} is told to resolve that at its next turn`;
      channel.err(labelled("warning", `there is a conflict in ${conflicts.join(", ")}; ${told}`));
    }
    if (args.has("json")) printJson(channel, { status: "ok", branch, from, commits, conflicts });
    else if (commits === 0) channel.out(`${branch} already has all of ${from}`);
    else channel.out(`Brought ${count(commits, "commit")} from ${from} into ${branch}`);
  },
});
