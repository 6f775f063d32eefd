import { dirname } from "node:path";
import { formatMember } from "../../grammar/edit.ts";
import { LmctlError } from "../../team/error.ts";
import {
  healthOf,
  type LeftoverWork,
  leftoverWork,
  type MemberHealth,
} from "../../team/observe/mod.ts";
import { shortPath } from "../../team/platform/mod.ts";
import type { Caller } from "../../team/runtime/mod.ts";
import {
  addressOf,
  findMember,
  resolveAddress,
  resolveTeam,
  type TeamMember,
} from "../../team/teamfile/mod.ts";
import { command, count } from "../../team/words.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { ago, headings, NOT_KNOWN, stateText, tableWithin } from "../output/cells.ts";
import { printJson, printLines } from "../output/channel.ts";
import { compact, wrap } from "../output/layout.ts";
import { styled, type Text } from "../output/text.ts";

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
    const whole = aliases.length === 0;
    const lines = whole ? team.members : aliases.map((alias) => findMember(team, alias));
    const members = lines.map((member) => standingFor(caller, member));
    const healths = (await healthOf(caller, members))
      .map((health, i) => ({ ...health, alias: lines[i].alias }));
    const leftover = whole ? await leftoverWork(caller, team) : [];
    if (args.has("json")) {
      return printJson(channel, { team: team.path, members: healths, stranded: leftover });
    }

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
    printLines(
      channel,
      tableWithin([head, ...healths.map(row)], channel.columns, { shrink: [2, 0], right: [3] }),
    );
    const notes = [
      ...healths.flatMap((health, i) => notesOn(health, members[i], cwd)),
      ...leftover.map((work) => leftoverNote(work, team.path)),
    ];
    if (notes.length > 0) channel.out("");
    for (const note of notes) {
      printLines(channel, wrap(note, channel.columns - 2).map((line, i) => i ? `  ${line}` : line));
    }
  },
});

/** A `teamfile=` line is as busy as the Lead that it stands for. */
function standingFor(caller: Caller, member: TeamMember): TeamMember {
  if (member.line.provider) return member;
  try {
    return resolveAddress(caller, `${member.team}:${member.alias}`).member;
  } catch (thrown) {
    if (thrown instanceof LmctlError) return member;
    throw thrown;
  }
}

function row(health: MemberHealth): Text[] {
  const { provider, model, lastActivity, messagesSinceCommit, uncommittedFiles, hints } = health;
  const commit = uncommittedFiles === null
    ? ""
    : `${messagesSinceCommit ?? "?"}/${uncommittedFiles}`;
  // "claude claude-opus-5" would say it twice.
  const runs = model?.startsWith(`${provider}-`)
    ? model
    : [provider, model].filter(Boolean).join(" ");
  return [
    styled("bold", health.alias),
    stateText(health.state),
    runs || NOT_KNOWN,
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
    lastError && failureNote(lastError),
    health.commitsBehind &&
    `its worktree is ${count(health.commitsBehind, "commit")} behind: ` +
      `${command("sync", address)} brings it up to date`,
    hints.includes("spinning?") &&
    `spinning? ${count(health.messagesSinceCommit ?? 0, "message")} since the last commit, and ` +
      `${count(health.uncommittedFiles ?? 0, "uncommitted file")}: see ${command("tail", address)}`,
    hints.includes("refresh") &&
    `its context is nearly full: have it update durable-memory/, then ${
      command("refresh", address)
    }`,
  ].filter(Boolean).map((note) => `${alias}: ${note}`);
}

/** A provider's failure already begins by naming the turn and the kind. */
function failureNote({ errorKind, message }: NonNullable<MemberHealth["lastError"]>): string {
  const lead = `turn failed (${errorKind}): `;
  const at = message.indexOf(lead);
  return `last ${lead}${at < 0 ? message : message.slice(at + lead.length)}`;
}

function leftoverNote({ alias, path, branch }: LeftoverWork, team: string): string {
  const line = formatMember({ worktree: "yes", sessiondir: shortPath(path, dirname(team)) });
  return `${alias} left unmerged work on ${branch}: to take it up, seed a member with ` +
    `\`${line.replace("_MEMBER_ ", "")}\``;
}
