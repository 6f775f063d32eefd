import { basename, dirname, isAbsolute, join, relative } from "node:path";
import { applyFixes, removePairs, setPairs } from "../../../grammar/edit.ts";
import { readMember } from "../../../grammar/member.ts";
import { parseTeamfile } from "../../../grammar/parse.ts";
import type { Member, Teamfile } from "../../../grammar/teamfile.ts";
import { expandHome, homePath, isFolder, isWithin, realPath } from "../../base/platform/mod.ts";
import { alreadyExists, createFile } from "./create.ts";
import { storeIfUsable } from "./facts.ts";
import { memberFolder, readTeamfile } from "./file.ts";
import { findForeign } from "./foreign.ts";

export interface Clone {
  path: string;
  /** The members of a copy in another folder whose `sessiondir` is still inside the old one. */
  stayed: Member[];
}

/**
 * Copies a teamfile without what ties it to its sessions. `from` is a real path; `to` may be a
 * folder.
 */
export function cloneTeamfile(from: string, to: string): Clone {
  const original = withOwnFolders(from, withoutRetiredPrefixes(readTeamfile(from)));
  const copy = withoutSessions(from, withoutTiedDefault(from, original));

  const path = isFolder(to) || to.endsWith("/") ? join(to, basename(from)) : to;
  if (!createFile(path, copy)) throw alreadyExists(path, "choose another name, or delete it first");
  const moved = realPath(dirname(path)) !== dirname(from);
  const stayed = parseTeamfile(copy).members.filter((member) =>
    moved && isAbsolute(expandHome(member.sessionDir ?? "")) &&
    isWithin(folderOf(from, member), dirname(from))
  );
  return { path, stayed };
}

/** In a file that was seeded in another checkout, each `sessiondir` is brought into this one. */
function withOwnFolders(from: string, teamfile: Teamfile): Teamfile {
  using store = storeIfUsable();
  const folders = [...findForeign(store, from, teamfile.members)?.folders ?? []];
  return parseTeamfile(folders.reduceRight(
    (text, [line, folder]) =>
      setPairs(text, line, { sessiondir: relative(dirname(from), folder) || "." }),
    teamfile.text,
  ));
}

function withoutSessions(from: string, { text, members, defaults }: Teamfile): string {
  const usual = defaults.length > 0 ? folderOf(from, readMember(defaults[0])) : dirname(from);
  // From the last member back, so that each edit leaves the earlier spans right.
  return members.reduceRight((edited, member) => {
    const folder = folderOf(from, member);
    if (folder === usual || isInWorktree(folder)) {
      return removePairs(edited, member, ["sessionid", "sessiondir"]);
    }
    const unseeded = removePairs(edited, member, ["sessionid"]);
    if (folder !== dirname(from) || member.sessionDir === undefined) return unseeded;
    // With no pair at all, this member would move to the default folder.
    const reread = parseTeamfile(unseeded).members[members.indexOf(member)];
    return setPairs(unseeded, reread, { sessiondir: "." });
  }, text);
}

function withoutTiedDefault(from: string, teamfile: Teamfile): Teamfile {
  const [line] = teamfile.defaults;
  const folder = line && folderOf(from, readMember(line));
  if (!folder || folder !== dirname(from) && !isInWorktree(folder)) return teamfile;
  return parseTeamfile(removePairs(teamfile.text, line, ["sessiondir"]));
}

function folderOf(from: string, member: Member): string {
  return realPath(memberFolder(from, member));
}

/** A worktree belongs to the member that it was made for. */
function isInWorktree(folder: string): boolean {
  return isWithin(folder, realPath(homePath("worktrees")));
}

/** Once renamed, a `_SESSION_` line in the copy would share its session with the original. */
function withoutRetiredPrefixes({ text, diagnostics }: Teamfile): Teamfile {
  const retired = diagnostics.filter(({ code }) => code === "retired-prefix");
  return parseTeamfile(applyFixes(text, retired).text);
}
