/**
 * A workspace is a folder with a git repository of its own, which borrows the user's objects. That
 * repository is the agent's, and lmctl never runs git under it. lmctl's git takes the folder as a
 * work tree of the user's repository, with an index that is kept beside the folder. So `HEAD` and
 * all other refs are the user's there: give it ids, and run only commands that move no ref.
 */
import { basename, join } from "node:path";
import { onDisk } from "../error.ts";
import {
  type ForeignFolder,
  foreignFolder,
  type Repository,
  repositoryAt,
  waitForLock,
} from "../base/git/mod.ts";
import type { FileLock } from "../base/locks/mod.ts";
import { homeFolder, realPath } from "../base/platform/mod.ts";
import { privatePath, type WorkspaceState } from "../base/store/mod.ts";

export interface Workspace extends ForeignFolder, Pick<WorkspaceState, "id" | "branch" | "mirror"> {
  repository: Repository;
}

/** A folder with a name that people can read. `key` tells it from all others. */
export function workspacePath(words: string[], key: string): string {
  return join(realPath(homeFolder("worktrees")), [...words.map(refName), key].join("-"));
}

/** Any text as one part of a branch's name. */
export function refName(name: string): string {
  return [...name.replace(/[^\p{L}\p{N}_-]+/gu, "-").replace(/^-|-$/g, "")].slice(0, 28).join("") ||
    "_";
}

/** A name for a workspace's refs. Another `LMCTL_HOME` may have a folder of the same name. */
export function newId(path: string): string {
  const random = crypto.getRandomValues(new Uint8Array(8)).toHex();
  return `${basename(path).replace(/[^\p{L}\p{N}_-]/gu, "_")}-${random}`;
}

export async function workspaceOf(path: string, state: WorkspaceState): Promise<Workspace> {
  const { id, branch, mirror, checkout } = state;
  const repository = await repositoryAt(checkout);
  const folder = foreignFolder(repository, { path, index: privatePath({ path }, "index") });
  return { ...folder, id, branch, mirror, repository };
}

/** Waits to be the only process that does one kind of work on a workspace. */
export function lockWorkspace(
  workspace: { path: string },
  work: "create" | "takeover" | "setup" | "move" | "follow",
  signal?: AbortSignal,
): Promise<FileLock> {
  const folder = privatePath(workspace);
  onDisk(`create ${folder}`, () => Deno.mkdirSync(folder, { recursive: true, mode: 0o700 }));
  return waitForLock(
    privatePath(workspace, `${work}.lock`),
    `other work in ${workspace.path}`,
    signal,
  );
}
