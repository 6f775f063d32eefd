import { LmctlError } from "../../team/error.ts";
import { mergeWork } from "../../team/member/mod.ts";
import { isWithin, realPath, shortPath } from "../../team/platform/mod.ts";
import { addressOf, resolveAddress } from "../../team/teamfile/mod.ts";
import { command, count } from "../../team/words.ts";
import { addressIn } from "../arguments.ts";
import { defineCommand, JSON_FLAG, waitFlag } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { noteLeftOut, warnOfLeftBehind } from "./left_behind.ts";

export default defineCommand({
  usage: "MEMBER",
  about: "What it left uncommitted is first committed on its own branch. On a conflict, your " +
    "checkout stays as it was. The worktree and its branch are kept.",
  examples: ["lmctl merge team.lmctl:Coder"],
  flags: { wait: waitFlag("Wait for the member's running turn to end"), json: JSON_FLAG },
  arity: [1, 2],
  async run(args, { channel, caller: open }): Promise<void> {
    const waitMs = args.duration("wait");
    const caller = await open();
    const { member } = resolveAddress(caller, addressIn(args.positionals));
    const merged = await mergeWork(caller, member, { waitMs });
    const { worktree: { checkout }, branch, into, commits, conflicts, newFiles, leftOut } = merged;
    warnOfLeftBehind(channel, member.alias, merged);
    if (conflicts.length > 0) {
      const sync = command("sync", addressOf(member, caller.cwd));
      throw new LmctlError(
        "invalid",
        `${branch} has a conflict with ${into} in ${conflicts.join(", ")}`,
        {
          hint:
            `your checkout is unchanged; run ${sync}, have ${member.alias} resolve the conflict, and merge again`,
          details: { conflicts },
        },
      );
    }
    noteLeftOut(channel, leftOut);
    if (args.has("json")) {
      return printJson(channel, { status: "ok", branch, into, commits, newFiles, leftOut });
    }
    // A copy of the project has the same teamfile, but the worktree belongs to the original.
    const here = isWithin(realPath(caller.cwd), checkout);
    const target = here ? into : `${into} in ${shortPath(checkout, caller.cwd)}`;
    const work = merged.leftBehind > 0 ? branch : `${member.alias}'s work`;
    if (commits === 0) channel.out(`${target} already has all of ${work}`);
    else channel.out(`Merged ${count(commits, "commit")} from ${branch} into ${target}`);
    for (const file of newFiles) channel.err(`  new file: ${file}`);
  },
});
