/** What an argument or a flag can be. With no candidate, the shell offers its own file names. */
import { ACCESS_LEVELS } from "../../grammar/keys.ts";
import { inboxNames } from "../../team/talk/inbox/mod.ts";
import { taskIdsOf } from "../../team/observe/mod.ts";
import { providerNames } from "../../team/programs/process/mod.ts";
import { pluginNames } from "../../team/base/settings/mod.ts";
import { findTeamfile, PATTERNS } from "../../team/members/teamfile/mod.ts";
import type { Flag } from "../arguments.ts";
import { addresses, aliasesIn, bareAliases, teamfilePaths } from "./teams.ts";

/** The word that is being typed, and where. */
export interface Typing {
  word: string;
  cwd: string;
  /** The value of an earlier `--team`. */
  team?: string;
}

/** An argument's place in a command. Slots have the names that the usage line gives them. */
interface Position {
  command: string;
  first: string;
  slot: string;
  /** The arguments before it. */
  given: readonly string[];
}

export function flagValues(name: string, { value = "" }: Flag, typing: Typing): readonly string[] {
  if (name === "provider") {
    const listed = typing.word.slice(0, typing.word.lastIndexOf(",") + 1);
    return providerNames().map((provider) => listed + provider);
  }
  if (name === "after") {
    const listed = typing.word.slice(0, typing.word.lastIndexOf(",") + 1);
    return taskIds(typing).map((id) => listed + id);
  }
  if (name === "team" && value === "FILE") return teamfilePaths(typing.word, typing.cwd);
  if (value === "MEMBER") {
    return typing.team ? aliasesIn(typing.team, typing.cwd) : bareAliases(typing.cwd);
  }
  if (name === "pattern") return [...PATTERNS.keys()];
  if (name === "access") return ACCESS_LEVELS;
  if (name === "output") return ["text", "json"];
  return value === "TEAM" ? inboxes(typing) : choicesIn(value);
}

export function argumentValues(position: Position, typing: Typing): readonly string[] {
  const { command, first, slot, given } = position;
  const { word, cwd } = typing;
  if (command === "plugin remove") return given.length === 0 ? pluginNames() : [];
  // One reads JSON files, and the other names a member that isn't there yet.
  if (command === "team import" || command === "hire" && slot === "ALIAS") return [];
  if (slot === "NAME|PATH") return word === "" ? [] : providerNames();
  if (slot === "ID" && command.startsWith("task ")) return taskIds(typing);
  if (slot === "MEMBER") return addresses(word, cwd);
  if (slot === "WHO") return [...providerNames(), ...teamfilePaths(word, cwd)];
  if (slot === "TEAM") return inboxes(typing);
  if (slot === "FILE" || slot === "FROM") {
    const mayBeAlias = word !== "" && (command === "seed" || command === "health");
    if (mayBeAlias && word.includes(":")) return addresses(word, cwd);
    return [...teamfilePaths(word, cwd), ...mayBeAlias ? bareAliases(cwd) : []];
  }
  const afterFile = /\.lmctl$/i.test(given[0] ?? "");
  if (slot === "ALIAS") return afterFile ? aliasesIn(given[0], cwd) : bareAliases(cwd);
  if (afterFile && given.length === 1 && first === "MEMBER") return aliasesIn(given[0], cwd);
  return choicesIn(slot);
}

/** `member|model|day` lists values, where `PATH|GIT_URL` only names kinds of them. */
function choicesIn(name: string): string[] {
  return /^[a-z]+(\|[a-z]+)+$/.test(name) ? name.split("|") : [];
}

function inboxes({ word, cwd }: Typing): string[] {
  return [...inboxNames(), ...teamfilePaths(word, cwd)];
}

function taskIds({ team, cwd }: Typing): string[] {
  return taskIdsOf(findTeamfile({ cwd }, team));
}
