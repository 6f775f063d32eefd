/** Where a worktree stands in git, compared with the user's checkout. */
import { LmctlError } from "../../error.ts";
import { git, gitOutput, mergeBase, refuseShallow } from "../../base/git/mod.ts";
import { followCommits, type Workspace } from "../../workspace/mod.ts";

export interface Position {
  worktree: Workspace;
  /** The worktree's own, unless the member moved to another. On none, it is the commit. */
  branch: string;
  /** The last commit that it shares with the user's checkout. */
  base: string;
  /** How many commits only the worktree's own branch has, since its member moved off it. */
  leftBehind: number;
}

export async function positionOf(worktree: Workspace): Promise<Position> {
  const { checkout } = worktree;
  const { head, branch = head, merging, tip = head } = await followCommits(worktree);
  const [base, left] = await Promise.all([
    mergeBase(checkout, ["HEAD", head, ...merging ? [merging] : []]),
    tip === head
      ? 0
      : gitOutput(checkout, ["rev-list", "--count", tip, "--not", head, "HEAD", "--"]),
  ]);
  if (base) return { worktree, branch, base, leftBehind: Number(left) };
  await refuseShallow(checkout);
  throw new LmctlError(
    "invalid",
    `${branch} in ${worktree.path} shares no commit with ${checkout}`,
    {
      hint:
        `check out the branch that it started from, or have the member go back to ${worktree.branch}`,
    },
  );
}

/** How many of the checkout's commits a worktree lacks. Undefined if git can't say. */
export async function commitsBehind(worktree: Workspace): Promise<number | undefined> {
  const { head, merging = head } = await followCommits(worktree);
  const count = ["rev-list", "--count", "HEAD", "--not", head, merging, "--"];
  const counted = await git(worktree.checkout, count).catch(() => undefined);
  return counted?.ok ? Number(counted.stdout) : undefined;
}

export function headOf(checkout: string): Promise<string> {
  return gitOutput(checkout, ["rev-parse", "HEAD"]);
}

export async function branchOf(checkout: string): Promise<string | undefined> {
  return (await git(checkout, ["symbolic-ref", "--quiet", "HEAD"])).stdout
    .match(/^refs\/heads\/(.+)/)?.[1];
}
