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
import { hasIndexChanged, withOwnIndex } from "./own_index.ts";
import { ownFile } from "./own_repository.ts";
import type { Workspace } from "./workspace.ts";

/** Takes the files as they are, committed or not, and changes nothing in the workspace. */
export async function takeSnapshot(workspace: Workspace): Promise<Snapshot> {
  // Only its commits have what has no file to read, such as a change outside a sparse checkout.
  const head = workspace.mirror || ownFile(workspace, "info/sparse-checkout")
    ? (await followCommits(workspace)).head
    : undefined;
  using scratch = scratchFolder();
  const env = { GIT_INDEX_FILE: join(scratch.path, "index") };
  copyIndex(privatePath(workspace, "index"), env.GIT_INDEX_FILE);
  const state = workspaceState(workspace);
  const hasMoved = head !== undefined && head !== state.head;
  if (hasMoved) await gitOutput(workspace, ["read-tree", "--reset", "-i", head], { env });
  const listed = await listFiles(workspace, env);
  const { files, untracked } = hasMoved || hasIndexChanged(workspace)
    ? await withOwnIndex(workspace, listed)
    : { files: listed, untracked: [] };
  const leftOut = await leftOutFiles(workspace, files);
  const absent = [...untracked, ...leftOut];
  await addSubmodules(
    workspace,
    new Set(files).difference(new Set(absent.map((a) => a.file))),
    env,
  );
  const snapshot = await treeOfFiles(workspace, files, { env, leftOut: absent, sparse: true });
  await hold(workspace, snapshot.tree);
  const made = new Set(state.setupMade);
  const names = leftOut.map(({ file }) => coveringEntry(made, file.path) ?? file.path);
  return { ...snapshot, leftOut: [...new Set(names)].sort() };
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
