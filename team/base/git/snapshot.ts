/** A folder's files as a git tree. Diffs, merges, syncs and landings all start from one. */
import { dirname, join, resolve } from "node:path";
import { ifExists, onDisk } from "../../error.ts";
import { entryAt, isGone, realPath } from "../platform/mod.ts";
import { foldersAbove, type ListedFile, listFiles, SUBMODULE_MODE } from "./list_files.ts";
import {
  folderOf,
  git,
  type GitOptions,
  gitOutput,
  type GitPlace,
  nulSeparated,
} from "./run_git.ts";
import { scratchFolder } from "./scratch.ts";

export interface Snapshot {
  tree: string;
  /** What set-up made or changed, and links that stand in for an ignored folder. */
  leftOut: string[];
  /** The folders that are repositories of their own, submodules too. Their files aren't in it. */
  repositories: string[];
  /** The files that git counts as conflicts that aren't resolved. */
  unmerged: string[];
}

const HUGE_BYTES = 50_000_000;

/** A file to leave out of a tree, and the entry that the tree has in its place, if any. */
export interface LeftOutFile {
  file: ListedFile;
  replacement?: string;
}

/**
 * The tree of all files that git doesn't ignore, committed or not, in the whole repository around
 * a folder of the user's. The index stays as it is. It is undefined if git doesn't look after it.
 */
export async function snapshotTree(dir: string): Promise<string | undefined> {
  const asked = ["rev-parse", "--show-toplevel", "--show-prefix", "--git-path", "index"];
  const found = await git(dir, asked).catch(() => undefined);
  if (!found?.ok) return undefined;
  const [top, prefix, name] = found.stdout.split("\n");
  if (prefix !== "" && (await git(dir, ["check-ignore", "--quiet", "."])).ok) return undefined;
  const index = resolve(realPath(dir), name);
  using scratch = scratchFolder();
  const env = { GIT_INDEX_FILE: join(scratch.path, "index") };
  copyIndex(index, env.GIT_INDEX_FILE);
  const sparse = !isGone(join(dirname(index), "info/sparse-checkout"));
  return (await treeOfFiles(top, await listFiles(top, env), { env, sparse })).tree;
}

/**
 * Puts the files of a listing into the index that it came from, and writes that as a tree. Only
 * with `sparse` is a file that is skipped and absent taken as unchanged.
 */
export async function treeOfFiles(
  place: GitPlace,
  files: ListedFile[],
  { env, leftOut = [], sparse }: {
    env: GitOptions["env"];
    leftOut?: LeftOutFile[];
    sparse: boolean;
  },
): Promise<Snapshot> {
  const skipped = new Set(leftOut.map(({ file }) => file));
  const kept = files.filter((file) => !skipped.has(file));
  const unsure = kept.filter((file) => mayDiffer(folderOf(place), file, sparse));
  const gone = new Set(unsure.filter((file) => isReplaced(folderOf(place), file)));
  const huge = await storeHugeFiles(place, unsure, env);
  const toRead = unsure.filter((file) => !gone.has(file) && !huge.has(file));
  const entries = [
    ...leftOut.flatMap(({ file, replacement }) => indexLine(file, replacement)),
    ...[...gone].flatMap((file) => indexLine(file, undefined)),
    // Putting an entry in anew clears the flag that tells git not to look at its file.
    ...toRead.filter(({ state }) => state === "assumed" || state === "skipped")
      .flatMap((file) => indexLine(file, file.entry)),
    ...[...huge].flatMap(([file, entry]) => indexLine(file, entry)),
  ];
  await updateIndex(place, ["--index-info"], { lines: entries, env });
  const lines = toRead.map(({ bytes }) => bytes);
  await updateIndex(place, ["--add", "--remove", "--replace", "--stdin"], { lines, env });
  return {
    tree: await gitOutput(place, ["write-tree"], { env }),
    leftOut: leftOut.map(({ file }) => file.path),
    repositories: kept.filter((file) => isRepository(folderOf(place), file))
      .map(({ path }) => path.replace(/\/$/, "")),
    unmerged: kept.filter(({ unmerged }) => unmerged).map(({ path }) => path),
  };
}

/**
 * git holds a file whole to convert its line ends, as under `* text=auto`. So a huge new file is
 * stored as it is, unless a filter such as LFS takes it. It gives the entry of each for the index.
 */
async function storeHugeFiles(
  place: GitPlace,
  files: ListedFile[],
  env: GitOptions["env"],
): Promise<Map<ListedFile, string>> {
  const stored = new Map<ListedFile, string>();
  for (const file of files.filter(({ state }) => state === "new")) {
    const info = entryAt(join(folderOf(place), file.path));
    if (!info?.isFile || info.size <= HUGE_BYTES) continue;
    const filter = await gitOutput(place, ["check-attr", "filter", "--", file.path], { env });
    if (!filter.endsWith(": unspecified")) continue;
    const store = ["hash-object", "-w", "--no-filters", "--", file.path];
    const mode = (info.mode ?? 0) & 0o100 ? "100755" : "100644";
    stored.set(file, `${mode} ${await gitOutput(place, store, { env })}`);
  }
  return stored;
}

/** Runs `git update-index` on some lines, in which paths are `bytes`. With none it runs nothing. */
export async function updateIndex(
  place: GitPlace,
  args: string[],
  { lines, env }: { lines: string[]; env?: GitOptions["env"] },
): Promise<void> {
  if (lines.length === 0) return;
  const input = nulSeparated(lines);
  await gitOutput(place, ["update-index", "-z", ...args], { env, input, encoding: "latin1" });
}

function isRepository(top: string, { path, state, entry }: ListedFile): boolean {
  if (path.endsWith("/") || entry?.startsWith(SUBMODULE_MODE)) return true;
  // git doesn't list a repository that has taken the place of a tracked file.
  return state !== "clean" && state !== "new" &&
    entryAt(join(top, path))?.isDirectory === true &&
    entryAt(join(top, path, ".git")) !== undefined;
}

function mayDiffer(top: string, { path, state }: ListedFile, sparse: boolean): boolean {
  // A sparse checkout lacks these files without having deleted them.
  if (sparse && state === "skipped") {
    return entryAt(join(top, path)) !== undefined;
  }
  return state !== "clean" && !path.endsWith("/");
}

/** Whether a folder has taken a tracked file's place, or a link that of a folder above it. */
function isReplaced(top: string, { path, entry }: ListedFile): boolean {
  if (entry === undefined) return false;
  const lstat = (name: string): Deno.FileInfo | undefined => entryAt(join(top, name));
  if (foldersAbove(path).some((folder) => lstat(folder)?.isSymlink)) return true;
  return !entry.startsWith(SUBMODULE_MODE) && lstat(path)?.isDirectory === true;
}

/** The line that gives a file in the index another entry, or with none takes it out. */
function indexLine({ entry, bytes }: ListedFile, wanted: string | undefined): string[] {
  const line = wanted ?? entry?.replace(/^\d+/, "0");
  return line ? [`${line}\t${bytes}`] : [];
}

export function copyIndex(from: string, to: string): void {
  onDisk(`copy ${from}`, () =>
    ifExists(() => {
      const written = Deno.statSync(from).mtime ?? 0;
      Deno.copyFileSync(from, to);
      // git reads a file again if it changed in the same second as the index, so that time stays.
      Deno.utimeSync(to, written, written);
    }));
}
