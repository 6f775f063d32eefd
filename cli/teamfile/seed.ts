import {
  earlierSession,
  type Seeded,
  type SeededTeam,
  type SeedPlan,
  type SeedRequest,
  seedTeam,
} from "../../team/talk/member/mod.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { findTeamfile, splitTeamWords } from "../../team/members/teamfile/mod.ts";
import { formatDuration } from "../../team/time.ts";
import { count } from "../../team/words.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { type Channel, printJson } from "../output/channel.ts";
import { errorJson, printError } from "../output/errors.ts";
import { labelled, styled } from "../output/text.ts";
import { TIME_FLAGS, timeLimitsIn } from "../turns/limits.ts";
import { warnOf } from "../turns/progress.ts";
import { lintReport } from "./lint_report.ts";

const STILL_LAUNCHING_MS = 5000;

export default defineCommand({
  usage: "[FILE] [ALIAS…]",
  about: "It lints the teamfile, starts the sessions in parallel and writes their ids back. It " +
    "also confirms each member's access as the file has it now.",
  examples: ["lmctl seed team.lmctl"],
  flags: {
    local: { help: "Keep sessions out of the file from now on, so that it can be committed" },
    "grants-only": { help: "Only confirm the access: start no session, and spend nothing" },
    ...TIME_FLAGS,
    json: JSON_FLAG,
  },
  arity: [0, Infinity],
  async run(args, { channel, caller: open }): Promise<number> {
    const limits = timeLimitsIn(args);
    const caller = await open();
    const { file, aliases } = splitTeamWords(caller, args.positionals);
    const path = findTeamfile(caller, file);
    const grantsOnly = args.has("grants-only");
    const request = { path, aliases, local: args.has("local"), grantsOnly, ...limits };
    const { seeded, grants } = await showSeed(caller, channel, request);
    const failed = seeded.filter(({ error }) => error).length;
    const started = seeded.filter(({ outcome }) => outcome).length;
    if (args.has("json")) {
      printJson(channel, { ok: failed === 0, members: seeded.map(seededJson), grants });
    } else if (grantsOnly) {
      channel.out(`Confirmed the grants of ${shortPath(path, caller.cwd)}`);
    } else if (started + failed === 0) {
      channel.out(`Nothing to seed: ${aliases.length > 0 ? "each" : "every member"} has a session`);
    } else {
      channel.out(`Seeded ${count(started, "member")}${failed > 0 ? `; ${failed} failed` : ""}`);
    }
    return failed === 0 ? 0 : 1;
  },
});

/** Lints and seeds a team, with progress and failures on the error output. */
export async function showSeed(
  caller: Caller,
  channel: Channel,
  request: SeedRequest,
): Promise<SeededTeam> {
  const launching = new Set<string>();
  const names = (): string => [...launching].join(", ");
  let timer: ReturnType<typeof setInterval> | undefined;
  return await seedTeam(caller, {
    ...request,
    watch: (turn, activity) => warnOf(channel, turn, activity),
    linted(linted): void {
      for (const line of lintReport(shortPath(request.path, caller.cwd), linted)) channel.err(line);
    },
    noticed: (notice) => channel.err(labelled("notice", notice)),
    planned(plan): void {
      reportPlan(caller, channel, plan);
      for (const { alias } of plan.pending) launching.add(alias);
      if (launching.size > 0) channel.progress(labelled("notice", `launching ${names()} ...`));
      const began = Date.now();
      timer = setInterval(() => {
        const after = formatDuration(Date.now() - began);
        channel.progress(labelled("notice", `still launching ${names()} (${after})`));
      }, STILL_LAUNCHING_MS);
    },
    seeded(result): void {
      launching.delete(result.member.alias);
      report(channel, result);
    },
  }).finally(() => clearInterval(timer));
}

function reportPlan(caller: Caller, channel: Channel, { pending }: SeedPlan): void {
  for (const member of pending) {
    const id = earlierSession(caller, member);
    if (!id) continue;
    const way = `to go back to it, put sessionid=${id} on its line`;
    channel.err(labelled("notice", `${member.alias} had a session before; ${way}`));
  }
}

function report(channel: Channel, { member, outcome, error }: Seeded): void {
  const { alias, line } = member;
  if (error) printError(channel, error);
  if (!outcome) return;
  const runs = [line.provider, outcome.model].filter(Boolean).join(", ");
  channel.progress([
    styled("green", "seeded"),
    ` ${alias} (${runs}): `,
    styled("dim", outcome.sessionId),
  ]);
  if (outcome.model === undefined && line.model === undefined) {
    const why = `${line.provider} didn't tell which model it ran, so model= is left out`;
    channel.err(labelled("warning", `[${alias}] ${why}`));
  }
}

function seededJson({ member: { alias, line }, outcome, error }: Seeded): object {
  if (error) return { alias, ...errorJson(error) };
  const sessionId = outcome?.sessionId ?? line.sessionId;
  return { alias, status: "ok", sessionId, model: outcome?.model ?? line.model ?? null };
}
