import { basename, dirname, join, relative, resolve } from "node:path";
import { closest } from "../../../grammar/suggest.ts";
import { aliasKey } from "../../../grammar/teamfile.ts";
import { ifExists, LmctlError, onDisk } from "../../error.ts";
import { expandHome, namesInFolder, realPath, shortPath } from "../../base/platform/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import {
  type MemberRef,
  sideSessionNamed,
  type Store,
  worktreeAround,
} from "../../base/store/mod.ts";
import { command } from "../../words.ts";
import { followMove } from "./follow_move.ts";
import { memberBySession } from "./session_address.ts";
import { memberWithId } from "./side_session.ts";
import { loadTeam, type Team, type TeamMember } from "./team.ts";

/** A member, with the reading of its teamfile that it came from. */
export interface AddressedMember {
  team: Team;
  member: TeamMember;
}

/** Where a teamfile is looked for. */
type Place = Pick<Caller, "cwd"> & Partial<Caller>;

/** Finds the member that `FILE:ALIAS`, a bare `ALIAS` or a session's id names. */
export function resolveAddress(caller: Caller, address: string): AddressedMember {
  const holder = holderOfSession(caller, address);
  if (holder) return holder;
  const colon = address.lastIndexOf(":");
  const alias = address.slice(colon + 1);
  if (colon < 0 && /\.lmctl$/i.test(alias) && isFile(resolve(caller.cwd, alias))) {
    const lead = loadTeam(caller.runtime.store, findTeamfile(caller, alias)).members[0];
    throw new LmctlError("usage", `${alias} is a teamfile, but a member is needed`, {
      hint: `name one, as in ${alias}:${lead?.alias ?? "Lead"}`,
    });
  }
  const path = findTeamfile(caller, address.slice(0, Math.max(colon, 0)));
  const team = loadTeam(caller.runtime.store, path);
  const member = findSession(caller.runtime.store, team, alias);
  return followPointer(caller.runtime.store, { team, member });
}

/** The member with an alias, or else the side session that `ALIAS/NAME` or a task's id names. */
export function findSession(store: Store, team: Team, name: string): TeamMember {
  const isMember = team.members.some(({ alias }) => aliasKey(alias) === aliasKey(name));
  const id = isMember ? undefined : sideSessionNamed(store, team.path, name);
  return (id === undefined ? id : memberWithId(store, team, id)) ?? findMember(team, name);
}

/** Reads `[FILE] [ALIAS…]`, where the file may be left out or joined to an alias by a colon. */
export function resolveTeam(
  caller: Caller,
  words: readonly string[],
): { team: Team; aliases: string[] } {
  const holder = words.length === 1 && holderOfSession(caller, words[0]);
  if (holder) return { team: holder.team, aliases: [holder.member.alias] };
  const { file, aliases } = splitTeamWords(caller, words);
  return { team: loadTeam(caller.runtime.store, findTeamfile(caller, file)), aliases };
}

/** Tells the file from the aliases in `[FILE] [ALIAS…]`, without reading it. */
export function splitTeamWords(
  place: Place,
  words: readonly string[],
): { file: string; aliases: string[] } {
  const [first = "", ...rest] = words;
  const colon = first.lastIndexOf(":");
  if (first === "" || /\.lmctl$/i.test(first) || isFile(resolve(place.cwd, expandHome(first)))) {
    return { file: first, aliases: rest };
  }
  if (colon < 0 && first.includes("/")) return { file: first, aliases: rest };
  return { file: first.slice(0, Math.max(colon, 0)), aliases: [first.slice(colon + 1), ...rest] };
}

/** The member with an alias, in any letter case. */
export function findMember(team: Team, alias: string): TeamMember {
  const member = team.members.find((member) => aliasKey(member.alias) === aliasKey(alias));
  if (member) return member;
  const aliases = team.members.map((member) => member.alias).filter(Boolean);
  const meant = closest(alias, aliases);
  const known = aliases.length > 0 ? `its members are ${aliases.join(", ")}` : "it has no members";
  throw new LmctlError("invalid", `${basename(team.path)} has no member "${alias}": ${known}`, {
    hint: meant && `did you mean "${meant}"?`,
  });
}

/** A known member as its teamfile has it now. */
export function rereadMember(store: Store, ref: MemberRef): AddressedMember {
  const team = loadTeam(store, ref.team);
  const member = memberWithId(store, team, ref.id);
  if (member) return { team, member };
  throw new LmctlError("invalid", `${ref.alias} is no longer a member of ${ref.team}`);
}

/** The real path of a teamfile. No name means the caller's own team, or the only one here. */
export function findTeamfile(place: Place, name = ""): string {
  const path = locateTeamfile(place, name);
  // A committed teamfile has a copy in each worktree, which is not another team.
  const worktree = place.runtime && worktreeAround(place.runtime.store, path);
  const original = worktree && join(worktree.checkout, relative(worktree.path, path));
  const found = original && isFile(original) ? realPath(original) : path;
  if (place.runtime) followMove(place.runtime.store, found);
  return found;
}

/** A path as it is typed in `cwd`. With none, that is the whole path. */
export function typedPath(path: string, { cwd }: { cwd?: string }): string {
  const typed = cwd === undefined ? path : shortPath(path, cwd);
  return typed.startsWith("-") ? `./${typed}` : typed;
}

/** The words that name a team to a task command. The only teamfile in a folder needs none. */
export function teamFlag(team: string, place: { cwd?: string }): string[] {
  const isOnlyOne = dirname(team) === place.cwd && teamfilesIn(place.cwd).length === 1;
  return isOnlyOne ? [] : ["--team", typedPath(team, place)];
}

function locateTeamfile(place: Place, name: string): string {
  const own = place.turn?.member.team;
  if (name === "") return own ?? onlyTeamfileIn(place.cwd);
  for (const folder of own ? [place.cwd, dirname(own)] : [place.cwd]) {
    const path = resolve(folder, expandHome(name));
    if (isFile(path)) return realPath(path);
    const alike = teamfilesIn(dirname(path)).filter((file) => aliasKey(file) === aliasKey(path));
    if (alike.length === 1) return realPath(alike[0]);
  }
  const nearby = teamfilesIn(place.cwd).map((path) => basename(path));
  const hints = [
    meantTeamfile(place.cwd, name) ?? (nearby.length > 0 && `this folder has ${nearby.join(", ")}`),
    !/[./]/.test(name) && "if that is an alias, put the text after it in quotes",
  ];
  throw new LmctlError("invalid", `There is no teamfile "${name}"`, {
    hint: hints.filter(Boolean).join("; ") || undefined,
  });
}

/** A "did you mean" for a name that is no file: a teamfile's folder, or a slip in its name. */
export function meantTeamfile(cwd: string, name: string): string | undefined {
  const path = resolve(cwd, expandHome(name));
  const stem = (file: string): string => basename(file).replace(/\.lmctl(:.*)?$/i, "");
  const [inside, beside] = [path, dirname(path)].map(listedIfAllowed);
  const near = closest(stem(path), beside.map(stem));
  const meant = inside.length === 1 ? inside[0] : beside.find((file) => stem(file) === near);
  if (meant === undefined || meant === path) return undefined;
  return `did you mean "${shortPath(meant, cwd)}"?`;
}

/** The teamfiles in a folder, by name. */
export function teamfilesIn(folder: string): string[] {
  return namesInFolder(folder).map((name) => join(folder, name))
    .filter((path) => /\.lmctl$/i.test(path) && isFile(path)).sort();
}

/** How to address a member from `cwd`. */
export function addressOf(member: MemberRef, cwd: string): string {
  return `${shortPath(member.team, cwd)}:${member.alias}`;
}

/** A member's name in a message, where the whole path would be noise. */
export function labelOf(member: MemberRef): string {
  return `${basename(member.team)}:${member.alias}`;
}

function holderOfSession({ runtime, cwd }: Caller, address: string): AddressedMember | undefined {
  return memberBySession(
    runtime.store,
    address,
    () => listedIfAllowed(cwd).map((path) => realPath(path)),
  );
}

/** The list is only for a hint, so a forbidden folder is no reason to fail. */
function listedIfAllowed(folder: string): string[] {
  try {
    return teamfilesIn(folder);
  } catch {
    return [];
  }
}

function onlyTeamfileIn(folder: string): string {
  const paths = teamfilesIn(folder);
  if (paths.length === 1) return realPath(paths[0]);
  if (paths.length === 0) {
    const above = teamfileAbove(folder);
    throw new LmctlError("invalid", `There is no teamfile in ${folder}`, {
      hint: above
        ? `did you mean ${relative(folder, above)}? Name it, or run this in its folder`
        : `name one, or write one with ${command("plan")}`,
    });
  }
  const names = paths.map((path) => basename(path));
  throw new LmctlError("invalid", `There are several teamfiles here: ${names.join(", ")}`, {
    hint: `name one, as in ${names[0]}`,
  });
}

function teamfileAbove(folder: string): string | undefined {
  const parent = dirname(folder);
  return parent === folder ? undefined : listedIfAllowed(parent)[0] ?? teamfileAbove(parent);
}

/** A `teamfile=` line stands for the Lead of that team. */
function followPointer(
  store: Store,
  target: AddressedMember,
  seen: number[] = [],
): AddressedMember {
  const { id, alias, line } = target.member;
  if (line.provider || line.teamfile === undefined) return target;
  if (seen.includes(id)) {
    throw new LmctlError("invalid", `The teamfile= of ${alias} leads back to itself`);
  }
  const team = loadTeam(store, findTeamfile({ cwd: dirname(target.team.path) }, line.teamfile));
  if (team.members.length === 0) throw new LmctlError("invalid", `${team.path} has no members`);
  return followPointer(store, { team, member: team.members[0] }, [...seen, id]);
}

function isFile(path: string): boolean {
  return onDisk(`read ${path}`, () => ifExists(() => Deno.statSync(path).isFile)) ?? false;
}
