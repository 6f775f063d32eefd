import { workOf } from "../../team/member/mod.ts";
import { resolveAddress } from "../../team/teamfile/mod.ts";
import { addressIn } from "../arguments.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { labelled, styled, type Text } from "../output/text.ts";
import { warnOfLeftBehind } from "./left_behind.ts";

export default defineCommand({
  usage: "MEMBER",
  about:
    "That is all that your checkout doesn't have yet: commits, uncommitted changes and new files.",
  examples: ["lmctl diff team.lmctl:Coder"],
  flags: { json: JSON_FLAG },
  arity: [1, 2],
  async run(args, { channel, caller: open }): Promise<void> {
    const caller = await open();
    const { member } = resolveAddress(caller, addressIn(args.positionals));
    const work = await workOf(caller, member);
    const { worktree: { path }, branch, base, files, patch, innerRepositories } = work;
    warnOfLeftBehind(channel, member.alias, work);
    for (const inner of innerRepositories) {
      channel.err(labelled("warning", `this leaves out ${inner}, a git repository of its own`));
    }
    if (args.has("json")) {
      printJson(channel, { alias: member.alias, path, branch, base, files, patch });
    } else if (patch !== "") channel.out(patch.split(/(?<=\n)/).map(coloured));
    else if (work.leftBehind === 0 && innerRepositories.length === 0) {
      channel.err(labelled("notice", `${member.alias} has no unmerged work`));
    }
  },
});

function coloured(line: string): Text {
  if (/^(diff|index|---|\+\+\+) /.test(line)) return styled("bold", line);
  if (line.startsWith("@@")) return styled("cyan", line);
  return line.startsWith("+")
    ? styled("green", line)
    : line.startsWith("-")
    ? styled("red", line)
    : line;
}
