import { checkCommit, openCheckShell, type TrialResult } from "../../team/backlog/task/mod.ts";
import { LmctlError } from "../../team/error.ts";
import { command } from "../../team/words.ts";
import { defineCommand } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { errorJson } from "../output/errors.ts";
import { labelled } from "../output/text.ts";
import { CheckProgress } from "./check_progress.ts";
import { RUNNER_FLAG } from "./runner_flag.ts";
import { TASK_FLAGS } from "./view.ts";

export default defineCommand({
  usage: "[REV]",
  about: "The set-up and the check run in a clean checkout of the commit (default HEAD), just as " +
    "they do for a task. No agent runs, so it costs nothing and needs no seed.",
  examples: ["lmctl check", "lmctl check lmctl/team/landed --for Coder", "lmctl check --shell"],
  flags: {
    for: { value: "MEMBER", help: "Use this member's check. Default: each different one" },
    shell: { help: "Open your shell in the checkout, in place of the check" },
    ...RUNNER_FLAG,
    ...TASK_FLAGS,
  },
  arity: [0, 1],
  async run(args, { channel, caller }): Promise<number> {
    const json = args.has("json");
    if (json && args.has("shell")) throw new LmctlError("usage", "--shell has no JSON to print");
    const runners = args.names("runner");
    if (args.has("shell") && runners?.some((name) => name !== "local")) {
      throw new LmctlError("usage", "--shell opens a shell only on this machine", {
        hint: "leave --runner out",
      });
    }
    using listener = new CheckProgress(channel, json);
    const [rev, team] = [args.positionals.at(0), args.text("team")];
    const options = { rev, team, member: args.text("for"), runners, listener };
    if (args.has("shell")) return await openCheckShell(await caller(), options) === 0 ? 0 : 1;

    const results = await checkCommit(await caller(), options);
    const failed = results.find(({ failure }) => failure);
    if (json) {
      const { commit, uncommitted, check, log, failure } = failed ?? results[0];
      const outcome = failure ? errorJson(failure) : { status: "ok" };
      printJson(channel, {
        ...outcome,
        commit,
        uncommitted,
        check,
        log,
        checks: results.map(trialJson),
      });
    } else if (failed) {
      const member = results.length > 1 ? failed.members[0] : options.member;
      const flags = [...member ? ["--for", member] : [], ...team ? ["--team", team] : []];
      const shell = command("check", ...rev ? [rev] : [], ...flags, "--shell");
      channel.err(labelled("hint", `${shell} opens a shell in such a checkout`));
    }
    return failed ? 1 : 0;
  },
});

function trialJson(
  { members, commit, demands, check, log, durationMs, failure }: TrialResult,
): object {
  const status = failure ? "error" : "ok";
  return { status, members, commit, setup: demands.setup ?? null, ...check, log, durationMs };
}
