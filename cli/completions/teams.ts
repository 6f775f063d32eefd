/** Teamfiles and members, spelled as they continue the word that is being typed. */
import { basename, resolve } from "node:path";
import { ifExists, onDisk } from "../../team/error.ts";
import { expandHome, isFolder } from "../../team/base/platform/mod.ts";
import { findTeamfile, readTeamfile, teamfilesIn } from "../../team/members/teamfile/mod.ts";

/** The teamfiles in the folder that `word` is in, and the folders that lead to others. */
export function teamfilePaths(word: string, cwd: string): string[] {
  const typed = word.slice(0, word.lastIndexOf("/") + 1);
  const folder = resolve(cwd, expandHome(typed));
  const entries = onDisk(`read ${folder}`, () => ifExists(() => [...Deno.readDirSync(folder)]));
  const dotted = word[typed.length] === ".";
  const folders = (entries ?? []).filter(({ name, isDirectory, isSymlink }) =>
    (dotted || name[0] !== ".") && (isDirectory || isSymlink && isFolder(resolve(folder, name)))
  );
  return [
    ...teamfilesIn(folder).map((path) => typed + basename(path)),
    ...folders.map(({ name }) => `${typed}${name}/`).sort(),
  ];
}

/** `FILE:ALIAS`, or a bare `ALIAS`. */
export function addresses(word: string, cwd: string): string[] {
  const colon = word.lastIndexOf(":");
  const membersOf = (file: string): string[] =>
    aliasesIn(file, cwd).map((alias) => `${file}:${alias}`);
  if (colon >= 0) return membersOf(word.slice(0, colon));
  const paths = teamfilePaths(word, cwd).filter((path) => path.startsWith(word));
  return [
    ...bareAliases(cwd),
    ...paths.flatMap((path) => path.endsWith("/") ? path : membersOf(path)),
  ];
}

/** An alias stands alone only where the folder has one teamfile. */
export function bareAliases(cwd: string): string[] {
  return teamfilesIn(cwd).length === 1 ? aliasesIn("", cwd) : [];
}

export function aliasesIn(file: string, cwd: string): string[] {
  return readTeamfile(findTeamfile({ cwd }, file)).members.flatMap(({ alias }) => alias || []);
}
