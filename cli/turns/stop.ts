import { LmctlError } from "../../team/error.ts";
import { nextRun } from "../../team/backlog/task/mod.ts";
import { findMemberToStop, stopEverything, stopMember } from "../../team/talk/member/mod.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { addressOf } from "../../team/members/teamfile/mod.ts";
import { command } from "../../team/words.ts";
import { addressIn } from "../arguments.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { type Channel, printJson, printLines } from "../output/channel.ts";

export default defineCommand({
  usage: "MEMBER | --all",
  about: "The calls that it made end with it, and so do those that an earlier turn left running " +
    "or waiting, and its tasks. Its session keeps what was done so far. MEMBER can be a task's id.",
  examples: ["lmctl stop team.lmctl:Coder", "lmctl stop --all"],
  flags: {
    all: { help: "End every turn, flow, task run and mail delivery. All can be resumed" },
    json: JSON_FLAG,
  },
  arity: [0, 2],
  async run(args, { channel, caller: open }): Promise<void> {
    if (args.has("all") === args.positionals.length > 0) {
      throw new LmctlError("usage", "Name a member, or give --all");
    }
    const caller = await open();
    if (args.has("all")) return stopAll(caller, channel, args.has("json"));
    const member = findMemberToStop(caller, addressIn(args.positionals));
    const stopped = await stopMember(caller, member);
    if (args.has("json")) printJson(channel, { alias: member.alias, stopped });
    else channel.out(stopped ? `Stopped ${member.alias}` : `${member.alias} has no running turn`);
  },
});

async function stopAll(caller: Caller, channel: Channel, json: boolean): Promise<void> {
  const { taskRuns, flows, members, relay } = await stopEverything(caller);
  const addresses = members.map((member) => addressOf(member, caller.cwd));
  const short = (path: string): string => shortPath(path, caller.cwd);
  const lines = [
    ...taskRuns.map((team) =>
      `Stopped the tasks of ${short(team)}: \`${nextRun(caller, team).goOn}\` goes on`
    ),
    ...flows.map(short).map((folder) =>
      `Stopped the flow in ${folder}: ${command("flow", "--resume", folder)} goes on`
    ),
    ...addresses.map((address) => `Stopped ${address}`),
    ...relay ? ["Stopped the relay: `lmctl serve start` goes on with the queued mail"] : [],
  ];
  const stopped = lines.length > 0;
  if (json) printJson(channel, { stopped, taskRuns, flows, members: addresses, relay });
  else printLines(channel, stopped ? lines : ["Nothing is running"]);
}
