import type { WorktreeDiff } from "../../team/members/worktree/mod.ts";
import { workOf } from "../../team/talk/member/mod.ts";
import { resolveAddress } from "../../team/members/teamfile/mod.ts";
import { addressIn } from "../arguments.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { colouredPatch } from "../output/patch.ts";
import { labelled } from "../output/text.ts";
import { noteLeftOut, warnOfLeftBehind } from "./left_behind.ts";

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
    const { worktree: { path }, branch, base, files, patch, leftOut, inner } = work;
    warnOfLeftBehind(channel, member.alias, work);
    noteLeftOut(channel, leftOut);
    for (const work of inner) channel.err(labelled("warning", innerWarning(work)));
    if (args.has("json")) {
      const unmergeable = inner.map(({ path }) => path);
      printJson(channel, {
        alias: member.alias,
        path,
        branch,
        base,
        files,
        patch,
        leftOut,
        unmergeable,
      });
    } else if (patch !== "") channel.out(colouredPatch(patch));
    else if (work.leftBehind === 0 && inner.length === 0) {
      channel.err(labelled("notice", `${member.alias} has no unmerged work`));
    }
  },
});

function innerWarning({ path, kind }: WorktreeDiff["inner"][number]): string {
  if (kind === "repository") return `this leaves out ${path}/, a git repository of its own`;
  const what = kind === "files" ? "uncommitted changes" : "commits that only this worktree has";
  return `the submodule ${path} has ${what}, which merge refuses`;
}
