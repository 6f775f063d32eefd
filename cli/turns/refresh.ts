import { refreshMember } from "../../team/talk/member/mod.ts";
import { addressIn } from "../arguments.ts";
import { defineCommand, JSON_FLAG, waitFlag } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { TIME_FLAGS, timeLimitsIn } from "./limits.ts";
import { Progress } from "./progress.ts";

export default defineCommand({
  usage: "MEMBER",
  about: "Nothing of the old conversation is carried over, so have the member bring " +
    "durable-memory/ up to date first. If the new session can't be started, the old one stays.",
  examples: ["lmctl refresh team.lmctl:Coder"],
  flags: { wait: waitFlag("Wait for a busy member"), ...TIME_FLAGS, json: JSON_FLAG },
  arity: [1, 2],
  async run(args, { channel, caller }): Promise<void> {
    const limits = { waitMs: args.duration("wait"), ...timeLimitsIn(args) };
    using progress = new Progress(channel);
    const refreshed = await refreshMember(await caller(), addressIn(args.positionals), {
      ...limits,
      watch: progress.watch,
    });
    const { member, outcome } = refreshed;
    if (args.has("json")) printJson(channel, refreshJson(refreshed));
    else channel.out(`Refreshed ${member.alias}: session ${outcome.sessionId}`);
  },
});

export function refreshJson(
  { member, outcome }: Awaited<ReturnType<typeof refreshMember>>,
): object {
  const { alias, line: { sessionId: previousSessionId = null } } = member;
  const { sessionId, model = null } = outcome;
  return { status: "ok", alias, sessionId, previousSessionId, model };
}
