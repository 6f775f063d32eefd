/**
 * lmctl has an index of its own for each workspace, and gives the agent a copy. From the agent's it
 * takes only names, which git has no other record of: what was added by force, what is no longer
 * tracked, what is in conflict, and what a sparse checkout leaves out.
 */
import { join } from "node:path";
import { ifExists, onDisk } from "../error.ts";
import {
  copyIndex,
  foldersAbove,
  git,
  gitFields,
  type GitOptions,
  gitOutput,
  type LeftOutFile,
  type ListedFile,
  listFiles,
  listIndex,
  nulSeparated,
  scratchFolder,
  SUBMODULE_MODE,
  updateIndex,
} from "../base/git/mod.ts";
import { privatePath, workspaceState } from "../base/store/mod.ts";
import { entryAt } from "../base/platform/mod.ts";
import { borrowsObjects } from "./furnish.ts";
import { ownFile, writeOwnFile } from "./own_repository.ts";
import type { Workspace } from "./workspace.ts";

export interface Listing {
  files: ListedFile[];
  /** The ignored files that lmctl's index has, but that the agent has stopped tracking. */
  untracked: LeftOutFile[];
}

/** Gives the agent a copy of lmctl's index. The result is the state's `indexStamp`. */
export function handOverIndex(workspace: Workspace): string | undefined {
  writeOwnFile(workspace, "index", (draft) => copyIndex(privatePath(workspace, "index"), draft));
  return stampOf(workspace);
}

/** Has lmctl's index hold `head`, for a workspace whose files are `tree`. No file changes. */
export async function readIndex(workspace: Workspace, head: string, tree: string): Promise<void> {
  using scratch = scratchFolder();
  const env = { GIT_INDEX_FILE: join(scratch.path, "index") };
  copyIndex(privatePath(workspace, "index"), env.GIT_INDEX_FILE);
  await gitOutput(workspace, ["read-tree", "--reset", "-i", head], { env });
  const diff = ["diff-tree", "-r", "-z", "--no-renames", "--name-status", head, tree];
  const fields = head === tree ? [] : await gitFields(workspace, diff, { encoding: "latin1" });
  const withStatus = (status: string): string[] =>
    fields.filter((_, at) => at % 2 === 1 && fields[at - 1] === status);
  // A file that was added by force would be lost at the next snapshot unless it stays tracked.
  const forced = [...await ignoredAmong(workspace, withStatus("A"))];
  await updateIndex(workspace, ["--add", "--remove", "--replace", "--stdin"], {
    lines: forced,
    env,
  });
  if (isSparse(workspace)) {
    const deleted = new Set(withStatus("D"));
    const flags = Map.groupBy(
      await listIndex(workspace, env),
      ({ path, bytes }) => !deleted.has(bytes) && !lstat(workspace, path),
    );
    for (const [isSkipped, files] of flags) {
      const flag = isSkipped ? "--skip-worktree" : "--no-skip-worktree";
      await updateIndex(workspace, [flag, "--stdin"], { lines: files.map((f) => f.bytes), env });
    }
  }
  await git(workspace, ["update-index", "-q", "--ignore-submodules", "--refresh"], { env });
  const index = privatePath(workspace, "index");
  onDisk(`write ${index}`, () => Deno.renameSync(env.GIT_INDEX_FILE, index));
}

export function isSparse(workspace: Workspace): boolean {
  return Boolean(workspaceState(workspace).sparse || ownFile(workspace, "info/sparse-checkout"));
}

export function hasIndexChanged(workspace: Workspace): boolean {
  return stampOf(workspace) !== workspaceState(workspace).indexStamp;
}

/** Lists the files against the index in `env`, and amends that with the names in the agent's. */
export async function listWithOwnIndex(
  workspace: Workspace,
  env: GitOptions["env"],
): Promise<Listing> {
  let [own, listed] = await Promise.all([listOwnIndex(workspace), listFiles(workspace, env)]);
  if (own.size === 0) return { files: listed, untracked: [] };
  // A submodule may have no folder to read, or the agent may have made plain files of it.
  const lines = listed.flatMap(({ entry, bytes }) => {
    const wanted = own.get(bytes)?.entry;
    if (!entry?.startsWith(SUBMODULE_MODE) || wanted === entry) return [];
    return [
      `${wanted?.startsWith(SUBMODULE_MODE) ? wanted : entry.replace(/^\d+/, "0")}\t${bytes}`,
    ];
  });
  if (lines.length > 0) {
    await updateIndex(workspace, ["--index-info"], { lines, env });
    listed = await listFiles(workspace, env);
  }
  const hasPatterns = ownFile(workspace, "info/sparse-checkout") !== undefined;
  const files = listed.map((file): ListedFile => {
    const { state, unmerged = false } = own.get(file.bytes) ?? {};
    if (hasPatterns && state === "skipped" && file.entry) return { ...file, state };
    return { ...file, unmerged, state: file.state === "skipped" ? "assumed" : file.state };
  });
  const known = new Set(listed.map(({ bytes }) => bytes.replace(/\/$/, "")));
  const inner = new Set(
    listed.filter(({ path, entry }) => path.endsWith("/") || entry?.startsWith(SUBMODULE_MODE))
      .map(({ path }) => path.replace(/\/$/, "")),
  );
  for (const file of own.values()) {
    if (known.has(file.bytes) || !isPlainFile(workspace, file.path, inner)) continue;
    files.push({ ...file, state: "new", entry: undefined });
  }
  const dropped = files.filter(({ entry, bytes }) => entry && !own.has(bytes));
  const present = dropped.filter(({ path }) => lstat(workspace, path));
  const ignored = await ignoredAmong(workspace, present.map(({ bytes }) => bytes));
  return {
    files,
    untracked: present.filter(({ bytes }) => ignored.has(bytes)).map((file) => ({ file })),
  };
}

/** It is empty if the index is broken, or is another repository's. */
async function listOwnIndex(workspace: Workspace): Promise<Map<string, ListedFile>> {
  const index = ownFile(workspace, "index");
  if (!index || !borrowsObjects(workspace)) return new Map();
  // A sparse index names folders, whose trees may be among the agent's objects.
  const objects = JSON.stringify(join(workspace.path, ".git/objects"));
  const env = { GIT_INDEX_FILE: index, GIT_ALTERNATE_OBJECT_DIRECTORIES: objects };
  const files = await listIndex(workspace, env).catch(() => []);
  return new Map(files.map((file) => [file.bytes, file]));
}

function stampOf(workspace: Workspace): string | undefined {
  const index = ownFile(workspace, "index");
  const info = index === undefined ? undefined : ifExists(() => Deno.statSync(index));
  return info && [info.ino, info.size, info.mtime?.getTime(), info.ctime?.getTime()].join(" ");
}

/** Whether a name from the agent's index is that of a file inside the workspace. */
function isPlainFile(workspace: Workspace, path: string, repositories: Set<string>): boolean {
  if (path.split("/").some((part) => /^(\.{0,2}|\.git)$/i.test(part))) return false;
  const isOwn = (folder: string): boolean =>
    !repositories.has(folder) && lstat(workspace, folder)?.isDirectory === true;
  const found = foldersAbove(path).every(isOwn) && lstat(workspace, path);
  return found ? found.isFile || found.isSymlink : false;
}

async function ignoredAmong(workspace: Workspace, names: string[]): Promise<Set<string>> {
  // git won't look through a link.
  const asked = names.filter((name) =>
    !foldersAbove(name).some((folder) => lstat(workspace, folder)?.isSymlink)
  );
  if (asked.length === 0) return new Set();
  const { stdout } = await git(workspace, ["check-ignore", "--no-index", "-z", "--stdin"], {
    input: nulSeparated(asked.map((name) => `./${name}`)),
    encoding: "latin1",
  });
  return new Set(stdout.split("\0").filter(Boolean).map((name) => name.slice(2)));
}

function lstat(workspace: Workspace, path: string): Deno.FileInfo | undefined {
  return entryAt(join(workspace.path, path));
}
