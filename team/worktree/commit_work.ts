import { join } from "node:path";
import { ifExists, onDisk } from "../error.ts";
import { commitTree, gitOutput, openMerge, snapshotWorktree } from "../git/mod.ts";
import type { Worktree } from "../store/mod.ts";

/** Commits all of a member's work on what it has checked out, and gives the commit. */
export async function commitWork(worktree: Worktree, message: string): Promise<string> {
  const { tree } = await snapshotWorktree(worktree);
  const [head, headTree] = (await gitOutput(worktree, ["rev-parse", "HEAD", "HEAD^{tree}"]))
    .split("\n");
  const merging = openMerge(worktree);
  // A conflict that was resolved by keeping this side changes no file, but still needs its commit.
  if (tree === headTree && merging === undefined) return head;
  const parents = merging === undefined ? [head] : [head, merging];
  const commit = await commitTree(worktree, { tree, parents, message });
  await resetIndex(worktree, commit);
  return commit;
}

/** Points a worktree's branch and index at a commit, and changes no file. */
export async function resetIndex(worktree: Worktree, commit: string): Promise<void> {
  const { gitDir, commonDir, branch } = worktree;
  // Nobody is working here, so any lock was left by a git that was killed.
  const locked = ["index", "HEAD", "ORIG_HEAD"].map((name) => join(gitDir, name));
  for (const file of [...locked, join(commonDir, "refs/heads", branch)]) {
    onDisk(`remove ${file}.lock`, () => ifExists(() => Deno.removeSync(`${file}.lock`)));
  }
  await gitOutput(worktree, ["reset", "--quiet", "--mixed", commit, "--"]);
}
