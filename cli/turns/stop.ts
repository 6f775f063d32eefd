import { stopMember } from "../../team/member/mod.ts";
import { resolveAddress } from "../../team/teamfile/mod.ts";
import { addressIn } from "../arguments.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";

export default defineCommand({
  usage: "MEMBER",
  about: "The calls that it made end with it, and so do those that an earlier turn left running " +
    "or waiting. Its session keeps what was done so far.",
  examples: ["lmctl stop team.lmctl:Coder"],
  flags: { json: JSON_FLAG },
  arity: [1, 2],
  async run(args, { channel, caller: open }): Promise<void> {
    const caller = await open();
    const { member } = resolveAddress(caller, addressIn(args.positionals));
    const stopped = await stopMember(caller, member);
    if (args.has("json")) printJson(channel, { alias: member.alias, stopped });
    else channel.out(stopped ? `Stopped ${member.alias}` : `${member.alias} has no running turn`);
  },
});
