import { resolve } from "node:path";
import { folderOf, git, type GitPlace, STATUS } from "../base/git/mod.ts";
import { commitsBehind } from "../members/worktree/mod.ts";

/** How far a folder's git repository is from its last commit. */
export interface RepositoryProgress {
  /** Zero if there is no commit yet. */
  committedAt: number;
  uncommittedFiles: number;
  commitsBehind?: number;
}

/** Gives undefined outside a repository, or without git. */
export async function repositoryProgress(place: GitPlace): Promise<RepositoryProgress | undefined> {
  const ask = (...args: string[]): Promise<string | undefined> =>
    git(place, args).then(({ ok, stdout }) => ok ? stdout : undefined, () => undefined);
  const [status, seconds, reflog, behind] = await Promise.all([
    ask(...STATUS),
    ask("log", "-1", "--no-show-signature", "--format=%ct"),
    ask("rev-parse", "--git-path", "logs/HEAD"),
    typeof place === "string" || "gitEnv" in place ? undefined : commitsBehind(place),
  ]);
  if (status === undefined) return undefined;
  // A commit's time is in whole seconds. If the reflog was written just then, its time is finer.
  const stated = Number(seconds ?? 0) * 1000;
  const log = await Deno.stat(resolve(folderOf(place), reflog?.trimEnd() ?? "")).catch(() =>
    undefined
  );
  const logged = log?.mtime?.getTime() ?? 0;
  const committedAt = logged >= stated && logged < stated + 2000 ? logged : stated;
  const uncommittedFiles = status.split("\n").filter(Boolean).length;
  return { committedAt, uncommittedFiles, commitsBehind: behind };
}
