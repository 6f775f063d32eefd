import { dirname } from "node:path";
import { formatMember } from "../../grammar/edit.ts";
import {
  healthOf,
  type LeftoverWork,
  leftoverWork,
  limitsOf,
  type MemberHealth,
  sessionNamed,
  standingFor,
} from "../../team/observe/mod.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import type { Ask } from "../../team/programs/runtime/mod.ts";
import { addressOf, resolveTeam, type TeamMember } from "../../team/members/teamfile/mod.ts";
import { localTime } from "../../team/time.ts";
import { command, count, excerpt } from "../../team/words.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { withSessionAddress } from "../other_tools.ts";
import { ago, headings, NOT_KNOWN, shownState, stateText, tableWithin } from "../output/cells.ts";
import { printJson, printLines } from "../output/channel.ts";
import { compact, wrap } from "../output/layout.ts";
import { styled, type Text } from "../output/text.ts";
import { limitLines, limitsJson } from "./limit_view.ts";

export default defineCommand({
  usage: "[FILE] [ALIAS]",
  about: "It only informs: it makes no member busy and wakes nobody. GIT is the messages since " +
    "the last commit, then the uncommitted files.",
  examples: ["lmctl health team.lmctl"],
  flags: { json: JSON_FLAG },
  arity: [0, 2],
  translate: withSessionAddress,
  async run(args, { channel, cwd, caller: open }): Promise<void> {
    const caller = await open();
    const { team, aliases } = resolveTeam(caller, args.positionals);
    const whole = aliases.length === 0;
    const lines = whole ? team.members : aliases.map((alias) => sessionNamed(caller, team, alias));
    const members = lines.map((member) => standingFor(caller, member));
    const healths = await healthOf(caller, lines);
    const leftover = whole ? await leftoverWork(caller, team) : [];
    const limits = limitsOf(caller, team);
    if (args.has("json")) {
      return printJson(channel, {
        team: team.path,
        members: healths,
        stranded: leftover,
        ...limitsJson(limits),
      });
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
      ...limitLines(limits),
    ];
    if (notes.length > 0) channel.out("");
    for (const note of notes) {
      printLines(channel, wrap(note, channel.columns - 2).map((line, i) => i ? `  ${line}` : line));
    }
  },
});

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
    stateOfLine(health),
    runs || NOT_KNOWN,
    health.messages === null ? NOT_KNOWN : String(health.messages),
    contextOf(health),
    lastActivity ? ago(Date.parse(lastActivity)) : styled("dim", "never"),
    hints.includes("spinning?") ? styled("yellow", commit) : commit,
  ];
}

/** A member whose own session is free may still have tasks at work on its line. */
function stateOfLine(health: MemberHealth): Text {
  const { state, tasks } = health;
  const isFree = state === "idle" || state === "unseeded";
  return isFree && tasks.length > 0
    ? styled("green", count(tasks.length, "task"))
    : stateText(shownState(health));
}

function contextOf({ contextTokens, contextWindow, hints }: MemberHealth): Text {
  if (contextTokens === null) return NOT_KNOWN;
  const share = contextWindow ? ` ${Math.round(100 * contextTokens / contextWindow)}%` : "";
  const text = compact(contextTokens) + share;
  return hints.includes("refresh") ? styled("yellow", text) : text;
}

function notesOn(health: MemberHealth, member: TeamMember, cwd: string): string[] {
  const { alias, state, lastError, hints, tasks } = health;
  const address = addressOf(member, cwd);
  return [
    health.problem &&
    `its line has an error: ${health.problem}: see ${command("lint", shortPath(member.team, cwd))}`,
    ...health.asks.map(askNote),
    health.standIn && `its latest turn is on its stand-in, ${health.standIn}`,
    state === "waiting" && waitNote(health),
    tasks.length > 0 && `its tasks: ${tasks.map(({ id, state }) => `${id} ${state}`).join(", ")}`,
    state === "unseeded" && tasks.length === 0 &&
    `no session yet: run ${command("seed", shortPath(member.team, cwd))}`,
    lastError && state !== "waiting" && !health.stopped && failureNote(lastError),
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

function askNote({ id, kind, text }: Ask): string {
  const how = kind === "question"
    ? command("answer", id, "TEXT")
    : `${command("approve", id)} or ${command("deny", id)}`;
  return `${kind === "question" ? "asks" : "needs approval for"} "${excerpt(text, 200)}": ${how}`;
}

function waitNote({ waitingFor, lastError, asks }: MemberHealth): string | false {
  if (waitingFor.length > 0) return `waiting for ${waitingFor.join(", ")}`;
  const until = lastError?.resetAt ? ` at ${localTime(Date.parse(lastError.resetAt))}` : "";
  return !asks.some(({ waiting }) => waiting) && `waiting for a usage limit to lift${until}`;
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
