import { join, resolve } from "node:path";
import { git, STATUS } from "../base/git/mod.ts";
import { type Store, worktreeAround } from "../base/store/mod.ts";
import { commitsBehind, openWorktree } from "../members/worktree/mod.ts";
import { countUncommitted, followCommits, type Workspace } from "../workspace/mod.ts";

/** How far a folder's git repository is from its last commit. */
export interface RepositoryProgress {
  /** Zero if there is no commit yet. */
  committedAt: number;
  uncommittedFiles: number;
  commitsBehind?: number;
}

/** Undefined outside a repository, or without git. */
export async function repositoryProgress(
  store: Store,
  dir: string,
): Promise<RepositoryProgress | undefined> {
  const worktree = worktreeAround(store, dir);
  if (worktree) {
    return await openWorktree(store, worktree)
      .then((workspace) => workspace && workspaceProgress(workspace)).catch(() => undefined);
  }
  const [status, seconds, reflog = ""] = await Promise.all([
    ask(dir, STATUS),
    commitTime(dir, "HEAD"),
    ask(dir, ["rev-parse", "--git-path", "logs/HEAD"]),
  ]);
  if (status === undefined) return undefined;
  const committedAt = await finerTime(seconds, resolve(dir, reflog.trimEnd()));
  return { committedAt, uncommittedFiles: status.split("\n").filter(Boolean).length };
}

async function workspaceProgress(workspace: Workspace): Promise<RepositoryProgress> {
  const { head } = await followCommits(workspace);
  const [seconds, uncommittedFiles, behind] = await Promise.all([
    commitTime(workspace.checkout, head),
    countUncommitted(workspace),
    commitsBehind(workspace),
  ]);
  const committedAt = await finerTime(seconds, join(workspace.path, ".git/logs/HEAD"));
  return { committedAt, uncommittedFiles, commitsBehind: behind };
}

async function commitTime(dir: string, commit: string): Promise<number> {
  return Number(
    await ask(dir, ["log", "-1", "--no-show-signature", "--format=%ct", commit, "--"]) ?? 0,
  );
}

/** A commit's time is in whole seconds. If the reflog was written just then, its time is finer. */
async function finerTime(seconds: number, reflog: string): Promise<number> {
  const stated = seconds * 1000;
  const logged = (await Deno.stat(reflog).catch(() => undefined))?.mtime?.getTime() ?? 0;
  return logged >= stated && logged < stated + 2000 ? logged : stated;
}

function ask(dir: string, args: readonly string[]): Promise<string | undefined> {
  return git(dir, args).then(({ ok, stdout }) => ok ? stdout : undefined, () => undefined);
}
