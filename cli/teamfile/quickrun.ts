import { LmctlError } from "../../team/error.ts";
import { realPath, shortPath } from "../../team/base/platform/mod.ts";
import {
  assertProviderInstalled,
  findTeamfile,
  plannedPath,
  type PlanOptions,
  planTeam,
  readTeamfile,
  teamfilesIn,
} from "../../team/members/teamfile/mod.ts";
import { command, count } from "../../team/words.ts";
import { type Context, defineCommand } from "../command.ts";
import { labelled } from "../output/text.ts";
import { CHAT_FLAGS, chatOptionsIn, chatView, showChat } from "../turns/chat.ts";
import { messageIn } from "../turns/message_flags.ts";
import { withOperatorFlags } from "../turns/operator_flags.ts";
import { planFlags, planOptionsIn } from "./plan.ts";
import { showSeed } from "./seed.ts";

export default defineCommand({
  usage: '"JOB"',
  about:
    "It plans a team in this folder, or uses the teamfile that is here. Then it lints, seeds " +
    "and gives the job to the Lead, which is the first member.",
  examples: ['lmctl quickrun "Add a --dry-run flag, with tests" --budget 5'],
  flags: { ...planFlags, ...CHAT_FLAGS },
  arity: [0, 1],
  async run(args, context): Promise<void> {
    const { channel, cwd } = context;
    if (context.inTurn) {
      throw new LmctlError("invalid", "Cannot quickrun from inside a turn", {
        hint: "use `lmctl plan`, `lmctl seed` and `lmctl chat`",
      });
    }
    const options = chatOptionsIn(args);
    const message = await messageIn(args, channel, args.positionals[0]);
    if (!message.text.trim()) throw new LmctlError("usage", "The task is empty");
    const path = await teamfileFor(planOptionsIn(args), context);

    const caller = withOperatorFlags(await context.caller(), args);
    const { seeded } = await showSeed(caller, channel, { path });
    const errors = seeded.flatMap(({ error }) => error ?? []);
    if (errors.length > 0) {
      const failed = `${count(errors.length, "member")} couldn't be seeded`;
      throw new LmctlError(errors[0].kind, `The task wasn't sent: ${failed}`, {
        hint: `put that right and run this again, or ${command("seed", shortPath(path, cwd))}`,
      });
    }
    const address = `${path}:${readTeamfile(path).members[0]?.alias}`;
    await showChat({ address, ...options, ...message }, chatView(args, channel, caller));
  },
});

/** The real path of the folder's teamfile, which is planned first if there is none. */
async function teamfileFor(options: PlanOptions, { channel, cwd }: Context): Promise<string> {
  const here = teamfilesIn(cwd);
  const planned = plannedPath(cwd, options.name);
  const alone = options.name === undefined && here.length === 1 ? here[0] : undefined;
  const existing = here.includes(planned) ? planned : alone;
  if (!existing && options.name === undefined && here.length > 1) return findTeamfile({ cwd });

  if (existing && !options.force) {
    const name = shortPath(existing, cwd);
    const { providers, pattern } = options;
    // `--provider mock` must never run a paid team that is in the folder, or that one points to.
    const others = providers && readTeamfile(existing).members
      .some(({ provider, teamfile }) => provider ? !providers.includes(provider) : teamfile);
    if (others) {
      throw new LmctlError("invalid", `${name} already has a team, on other providers`, {
        hint:
          "drop --provider to use it, or add --name for a new teamfile or --force to replace it",
      });
    }
    channel.progress(labelled("notice", `using ${name}${pattern ? " as it is" : ""}`));
    return realPath(existing);
  }
  if (!options.providers) await assertProviderInstalled();
  const name = existing ? shortPath(existing, cwd) : options.name;
  const { path } = await planTeam(cwd, { ...options, name });
  channel.progress(labelled("notice", `wrote ${shortPath(path, cwd)}`));
  return realPath(path);
}
