/** A folder's files as a git tree. Diffs, merges, syncs and landings all start from one. */
import { join, resolve } from "node:path";
import { ifExists, onDisk } from "../error.ts";
import { realPath } from "../platform/mod.ts";
import type { Worktree } from "../store/mod.ts";
import { type LeftOutFile, leftOutFiles } from "./left_out.ts";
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

interface SnapshotOptions {
  index: string;
  env?: GitOptions["env"];
  leaveOut?: (files: ListedFile[]) => Promise<LeftOutFile[]>;
}

/**
 * The tree of all files that git doesn't ignore, committed or not, in the whole repository around
 * a place. The index stays as it is. It is undefined for a folder that git doesn't look after.
 */
export async function snapshotTree(place: GitPlace): Promise<string | undefined> {
  if (typeof place !== "string") return (await snapshotWorktree(place)).tree;
  const asked = ["rev-parse", "--show-toplevel", "--show-prefix", "--git-path", "index"];
  const found = await git(place, asked).catch(() => undefined);
  if (!found?.ok) return undefined;
  const [top, prefix, index] = found.stdout.split("\n");
  if (prefix !== "" && (await git(place, ["check-ignore", "--quiet", "."])).ok) return undefined;
  return (await snapshot(top, { index: resolve(realPath(place), index) })).tree;
}

/** A worktree's tree, with the names of what isn't in it. */
export function snapshotWorktree(worktree: Worktree): Promise<Snapshot> {
  const index = join(worktree.gitDir, "index");
  return snapshot(worktree, { index, leaveOut: (files) => leftOutFiles(worktree, files) });
}

/** Takes a snapshot of any work tree, with a copy of its index. */
export async function snapshot(place: GitPlace, options: SnapshotOptions): Promise<Snapshot> {
  using scratch = scratchFolder();
  const env = { ...options.env, GIT_INDEX_FILE: join(scratch.path, "index") };
  copyIndex(options.index, env.GIT_INDEX_FILE);
  const files = await listFiles(place, env);
  const leftOut = await options.leaveOut?.(files) ?? [];
  const skipped = new Set(leftOut.map(({ file }) => file));
  const kept = files.filter((file) => !skipped.has(file));
  const toRead = filesToRead(folderOf(place), kept);
  const entries = [
    ...leftOut.flatMap(({ file: { entry, bytes }, replacement }) =>
      entry ? [`${replacement ?? entry.replace(/^\d+/, "0")}\t${bytes}`] : []
    ),
    // Putting an entry in anew clears the flag that tells git not to look at its file.
    ...toRead.filter(({ state }) => state === "assumed" || state === "skipped")
      .map(({ entry, bytes }) => `${entry}\t${bytes}`),
  ];
  const update = async (args: string[], lines: string[]): Promise<void> => {
    if (lines.length === 0) return;
    const input = nulSeparated(lines);
    await gitOutput(place, ["update-index", "-z", ...args], { env, input, encoding: "latin1" });
  };
  await update(["--index-info"], entries);
  await update(["--add", "--remove", "--replace", "--stdin"], toRead.map(({ bytes }) => bytes));
  return {
    tree: await gitOutput(place, ["write-tree"], { env }),
    leftOut: leftOut.map(({ file }) => file.path),
    repositories: kept
      .filter(({ path, entry }) => path.endsWith("/") || entry?.startsWith(SUBMODULE_MODE))
      .map(({ path }) => path.replace(/\/$/, "")),
    unmerged: kept.filter(({ unmerged }) => unmerged).map(({ path }) => path),
  };
}

/** The files that may differ from the index. */
function filesToRead(top: string, files: ListedFile[]): ListedFile[] {
  const added = new Set(files.filter(({ state }) => state === "new").map(({ path }) => path));
  return files.filter(({ path, state }) => {
    if (state === "clean" || path.endsWith("/")) return false;
    // A sparse checkout lacks these files without having deleted them.
    if (state === "skipped") return ifExists(() => Deno.lstatSync(join(top, path))) !== undefined;
    // A new file or link where a folder was replaces all of that folder's entries.
    return !foldersAbove(path).some((folder) => added.has(folder));
  });
}

function copyIndex(from: string, to: string): void {
  onDisk(`copy ${from}`, () =>
    ifExists(() => {
      const written = Deno.statSync(from).mtime ?? 0;
      Deno.copyFileSync(from, to);
      // git reads a file again if it changed in the same second as the index, so that time stays.
      Deno.utimeSync(to, written, written);
    }));
}
