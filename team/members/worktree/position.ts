/** Where a worktree stands in git, compared with the user's checkout. */
import { basename } from "node:path";
import { git, gitOutput, type GitPlace, openMerge } from "../../base/git/mod.ts";
import type { Worktree } from "../../base/store/mod.ts";

export interface Position {
  worktree: Worktree;
  /** The worktree's own, unless the member moved to another. On none, it is the commit. */
  branch: string;
  /** The last commit that it shares with the user's checkout. */
  base: string;
  /** How many commits only the worktree's own branch has, since its member moved off it. */
  leftBehind: number;
}

export async function positionOf(worktree: Worktree): Promise<Position> {
  const merged = await headOf(worktree.checkout);
  const merging = openMerge(worktree);
  const own = `refs/heads/${worktree.branch}`;
  const [base, branch, left] = await Promise.all([
    gitOutput(worktree, ["merge-base", merged, "HEAD", ...merging ? [merging] : []]),
    branchOf(worktree),
    // A branch that was deleted prints nothing.
    git(worktree, ["rev-list", "--count", own, "--not", "HEAD", merged]),
  ]);
  return {
    worktree,
    branch: branch ?? await headOf(worktree),
    base,
    leftBehind: Number(left.stdout),
  };
}

/** How many of the checkout's commits a worktree lacks. Undefined if git can't say. */
export async function commitsBehind(worktree: Worktree): Promise<number | undefined> {
  const merging = openMerge(worktree);
  const has = [`worktrees/${basename(worktree.gitDir)}/HEAD`, ...merging ? [merging] : []];
  const counted = await git(worktree.checkout, [
    "rev-list",
    "--count",
    "HEAD",
    "--not",
    ...has,
    "--",
  ])
    .catch(() => undefined);
  return counted?.ok ? Number(counted.stdout) : undefined;
}

export function headOf(place: GitPlace): Promise<string> {
  return gitOutput(place, ["rev-parse", "HEAD"]);
}

export async function branchOf(place: GitPlace): Promise<string | undefined> {
  return (await git(place, ["symbolic-ref", "--quiet", "HEAD"])).stdout
    .match(/^refs\/heads\/(.+)/)?.[1];
}
