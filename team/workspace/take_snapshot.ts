/** A workspace's files as a tree among the user's objects. */
import { join } from "node:path";
import {
  copyIndex,
  git,
  type GitOptions,
  gitOutput,
  type ListedFile,
  listFiles,
  scratchFolder,
  type Snapshot,
  treeOfFiles,
} from "../base/git/mod.ts";
import { privatePath, workspaceState } from "../base/store/mod.ts";
import { hold } from "./held_refs.ts";
import { declaredSubmodules } from "./inner_work.ts";
import { coveringEntry, leftOutFiles } from "./left_out.ts";
import { followCommits } from "./own_commits.ts";
import { hasIndexChanged, type Listing, listWithOwnIndex } from "./own_index.ts";
import { ownFile } from "./own_repository.ts";
import type { Workspace } from "./workspace.ts";

/** Takes the files as they are, committed or not, and changes nothing in the workspace. */
export async function takeSnapshot(workspace: Workspace): Promise<Snapshot> {
  using scratch = scratchFolder();
  const env = { GIT_INDEX_FILE: join(scratch.path, "index") };
  const { files, untracked } = await listWork(workspace, env);
  const leftOut = await leftOutFiles(workspace, files);
  const absent = [...untracked, ...leftOut];
  const kept = new Set(files).difference(new Set(absent.map(({ file }) => file)));
  await addSubmodules(workspace, kept, env);
  const snapshot = await treeOfFiles(workspace, files, { env, leftOut: absent, sparse: true });
  await hold(workspace, snapshot.tree);
  const made = new Set(workspaceState(workspace).setupMade);
  const names = leftOut.map(({ file }) => coveringEntry(made, file.path) ?? file.path);
  return { ...snapshot, leftOut: [...new Set(names)].sort() };
}

/** How many files differ from a member's last commit, or from a task's base. It stores none. */
export async function countUncommitted(workspace: Workspace): Promise<number> {
  using scratch = scratchFolder();
  const { files } = await listWork(workspace, { GIT_INDEX_FILE: join(scratch.path, "index") });
  return files.filter(({ state }) => state === "changed" || state === "new").length;
}

/** Lists the files against a copy of lmctl's index, which it puts where `env` says. */
async function listWork(workspace: Workspace, env: { GIT_INDEX_FILE: string }): Promise<Listing> {
  // Only its commits have what has no file to read, such as a change outside a sparse checkout.
  const head = workspace.mirror || ownFile(workspace, "info/sparse-checkout")
    ? (await followCommits(workspace)).head
    : undefined;
  copyIndex(privatePath(workspace, "index"), env.GIT_INDEX_FILE);
  const hasMoved = head !== undefined && head !== workspaceState(workspace).head;
  if (hasMoved) await gitOutput(workspace, ["read-tree", "--reset", "-i", head], { env });
  return hasMoved || hasIndexChanged(workspace)
    ? await listWithOwnIndex(workspace, env)
    : { files: await listFiles(workspace, env), untracked: [] };
}

/** A new repository that `.gitmodules` names is a submodule, if it has a commit. */
async function addSubmodules(
  workspace: Workspace,
  files: Set<ListedFile>,
  env: GitOptions["env"],
): Promise<void> {
  const folders = [...files].flatMap(({ path }) => path.endsWith("/") ? [path.slice(0, -1)] : []);
  if (folders.length === 0) return;
  for (const path of (await declaredSubmodules(workspace)).intersection(new Set(folders))) {
    await git(workspace, ["update-index", "--add", "--replace", "--", path], { env });
  }
}
