import { basename, dirname, isAbsolute, join } from "node:path";
import { applyFixes, removePairs } from "../../grammar/edit.ts";
import { parseTeamfile } from "../../grammar/parse.ts";
import type { Member, Teamfile } from "../../grammar/teamfile.ts";
import { ifExists, onDisk } from "../error.ts";
import { expandHome, homePath, isWithin, realPath } from "../platform/mod.ts";
import { alreadyExists, createFile } from "./create.ts";
import { memberFolder, readTeamfile } from "./file.ts";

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
  const { text, members } = withoutRetiredPrefixes(readTeamfile(from));
  const folderOf = (member: Member): string => realPath(memberFolder(from, member));
  // A worktree belongs to the member that it was made for.
  const isTied = (member: Member): boolean =>
    folderOf(member) === dirname(from) ||
    isWithin(folderOf(member), realPath(homePath("worktrees")));
  // From the last member back, so that each edit leaves the earlier spans right.
  const copy = members.reduceRight(
    (edited, member) =>
      removePairs(edited, member, isTied(member) ? ["sessionid", "sessiondir"] : ["sessionid"]),
    text,
  );

  const isFolder = onDisk(`read ${to}`, () => ifExists(() => Deno.statSync(to).isDirectory));
  const path = isFolder || to.endsWith("/") ? join(to, basename(from)) : to;
  if (!createFile(path, copy)) throw alreadyExists(path, "choose another name, or delete it first");
  const moved = realPath(dirname(path)) !== dirname(from);
  const stayed = members.filter((member) =>
    moved && !isTied(member) && isAbsolute(expandHome(member.sessionDir ?? "")) &&
    isWithin(folderOf(member), dirname(from))
  );
  return { path, stayed };
}

/** Once renamed, a `_SESSION_` line in the copy would share its session with the original. */
function withoutRetiredPrefixes({ text, diagnostics }: Teamfile): Teamfile {
  const retired = diagnostics.filter(({ code }) => code === "retired-prefix");
  return parseTeamfile(applyFixes(text, retired).text);
}
