import { LmctlError } from "../../team/error.ts";
import { mergeWork } from "../../team/talk/member/mod.ts";
import { isWithin, realPath, shortPath } from "../../team/base/platform/mod.ts";
import { addressOf, resolveAddress } from "../../team/members/teamfile/mod.ts";
import { command, count } from "../../team/words.ts";
import { addressIn } from "../arguments.ts";
import { defineCommand, JSON_FLAG, waitFlag } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { labelled } from "../output/text.ts";
import { RUNNER_FLAG } from "../task/runner_flag.ts";
import { noteLeftOut, warnOfLeftBehind } from "./left_behind.ts";

export default defineCommand({
  usage: "MEMBER",
  about: "What it left uncommitted is first committed on its own branch, and its check runs on " +
    "a clean checkout of the merged result. On a conflict or a failed check, your checkout stays as it was. The " +
    "worktree and its branch are kept.",
  examples: ["lmctl merge team.lmctl:Coder", 'lmctl merge Coder --check "npm test"'],
  flags: {
    check: { help: "Check the merged result with this command", value: "CMD" },
    "no-check": { help: "Merge without the check, the guards and the hooks" },
    "no-verify": { help: "Leave out the repository's pre-commit and commit-msg hooks" },
    ...RUNNER_FLAG,
    wait: waitFlag("Wait for the member's running turn to end"),
    json: JSON_FLAG,
  },
  arity: [1, 2],
  async run(args, { channel, caller: open }): Promise<void> {
    const waitMs = args.duration("wait");
    if (args.has("check") && args.has("no-check")) {
      throw new LmctlError("usage", "Give --check or --no-check, but not both");
    }
    const caller = await open();
    const { member } = resolveAddress(caller, addressIn(args.positionals));
    const merged = await mergeWork(caller, member, {
      waitMs,
      check: args.has("no-check") ? false : args.text("check"),
      noVerify: args.has("no-verify"),
      runners: args.names("runner"),
      warned: (text) => channel.err(labelled("warning", text)),
      checking: (check) => channel.progress(`Checking the merged result: ${check}`),
    });
    const { worktree: { checkout }, branch, into, commits, conflicts, newFiles, leftOut, check } =
      merged;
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
      return printJson(channel, { status: "ok", branch, into, commits, newFiles, leftOut, check });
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
