import { basename, dirname, join } from "node:path";
import { removePairs } from "../../grammar/edit.ts";
import { ifExists, onDisk } from "../error.ts";
import { realPath } from "../home.ts";
import { alreadyExists, createFile } from "./create.ts";
import { memberFolder, readTeamfile } from "./file.ts";

/**
 * Copies a teamfile without what ties it to its sessions, and gives the copy's path. `from` is a
 * real path; `to` may be a folder.
 */
export function cloneTeamfile(from: string, to: string): string {
  const { text, members } = readTeamfile(from);
  // From the last member back, so that each edit leaves the earlier spans right.
  const copy = members.reduceRight((edited, member) => {
    // A worktree belongs to the member that it was made for.
    const tied = member.worktree || realPath(memberFolder(from, member)) === dirname(from);
    return removePairs(edited, member, tied ? ["sessionid", "sessiondir"] : ["sessionid"]);
  }, text);

  const isFolder = onDisk(`read ${to}`, () => ifExists(() => Deno.statSync(to).isDirectory));
  const path = isFolder || to.endsWith("/") ? join(to, basename(from)) : to;
  if (!createFile(path, copy)) throw alreadyExists(path, "choose another name, or delete it first");
  return path;
}
