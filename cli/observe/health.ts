import { healthOf, type MemberHealth } from "../../team/observe/health.ts";
import { addressOf, findMember, resolveTeam } from "../../team/teamfile/address.ts";
import type { TeamMember } from "../../team/teamfile/team.ts";
import { shortPath } from "../../team/home.ts";
import { command, count } from "../../team/words.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson, printLines } from "../output/channel.ts";
import { compact, fit, table, wrap } from "../output/layout.ts";
import { styled, type Text } from "../output/text.ts";
import { ago, headings, NOT_KNOWN, stateText } from "./state.ts";

export default defineCommand({
  usage: "[FILE] [ALIAS]",
  about: "It only informs: it makes no member busy and wakes nobody. GIT is the messages since " +
    "the last commit, then the uncommitted files.",
  examples: ["lmctl health team.lmctl"],
  flags: { json: JSON_FLAG },
  arity: [0, 2],
  async run(args, { channel, cwd, caller: open }): Promise<void> {
    const caller = await open();
    const { team, aliases } = resolveTeam(caller, args.positionals);
    const members = aliases.length > 0
      ? aliases.map((alias) => findMember(team, alias))
      : team.members;
    const healths = await healthOf(caller.runtime.store, members);
    if (args.has("json")) return printJson(channel, { team: team.path, members: healths });

    const inGit = healths.some(({ uncommittedFiles }) => uncommittedFiles !== null);
    const head = headings(
      "MEMBER",
      "STATE",
      "MODEL",
      "MSGS",
      "CONTEXT",
      "ACTIVE",
      inGit ? "GIT" : "",
    );
    printLines(channel, table([head, ...healths.map(row)], [3]));
    const notes = healths.flatMap((health, i) => notesOn(health, members[i], cwd));
    if (notes.length > 0) channel.out("");
    for (const note of notes) {
      printLines(channel, wrap(note, channel.columns - 2).map((line, i) => i ? `  ${line}` : line));
    }
  },
});

function row(health: MemberHealth): Text[] {
  const { provider, model, lastActivity, messagesSinceCommit, uncommittedFiles, hints } = health;
  const commit = uncommittedFiles === null ? "" : `${messagesSinceCommit}/${uncommittedFiles}`;
  // "claude claude-opus-5" would say it twice.
  const runs = model?.startsWith(`${provider}-`)
    ? model
    : [provider, model].filter(Boolean).join(" ");
  return [
    fit(styled("bold", health.alias), 20),
    stateText(health.state),
    fit(runs || "another team's Lead", 24),
    health.messages === null ? NOT_KNOWN : String(health.messages),
    contextOf(health),
    lastActivity ? ago(Date.parse(lastActivity)) : styled("dim", "never"),
    hints.includes("spinning?") ? styled("yellow", commit) : commit,
  ];
}

function contextOf({ contextTokens, contextWindow, hints }: MemberHealth): Text {
  if (contextTokens === null) return NOT_KNOWN;
  const share = contextWindow ? ` ${Math.round(100 * contextTokens / contextWindow)}%` : "";
  const text = compact(contextTokens) + share;
  return hints.includes("refresh") ? styled("yellow", text) : text;
}

function notesOn(health: MemberHealth, member: TeamMember, cwd: string): string[] {
  const { alias, state, lastError, hints } = health;
  const address = addressOf(member, cwd);
  return [
    state === "waiting" && `waiting for ${health.waitingFor.join(", ")}`,
    state === "unseeded" && `no session yet: run ${command("seed", shortPath(member.team, cwd))}`,
    lastError && `last turn failed (${lastError.errorKind}): ${lastError.message}`,
    hints.includes("spinning?") &&
    `spinning? ${count(health.messagesSinceCommit ?? 0, "message")} since the last commit, and ` +
      `${count(health.uncommittedFiles ?? 0, "uncommitted file")}: see ${command("tail", address)}`,
    hints.includes("refresh") &&
    `its context is nearly full: have it update durable-memory/, then ${
      command("refresh", address)
    }`,
  ].filter(Boolean).map((note) => `${alias}: ${note}`);
}
