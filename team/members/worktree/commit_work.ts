import { join } from "node:path";
import { LmctlError } from "../../error.ts";
import {
  commitTree,
  gitOutput,
  innerWork,
  openMerge,
  refuseInnerWork,
  type Snapshot,
  snapshotWorktree,
} from "../../base/git/mod.ts";
import { removePath } from "../../base/platform/mod.ts";
import { type Worktree, worktreeState } from "../../base/store/mod.ts";
import { openConflicts } from "./conflicts.ts";

/**
 * The tree of all of a member's work. It is an error if some work can't be in a tree, because it is
 * inside another repository, or if conflicts are open. `base` is a commit that the project has.
 */
export async function treeToLand(worktree: Worktree, base?: string): Promise<string> {
  return (await wholeSnapshot(worktree, base ?? worktreeState(worktree).base ?? "HEAD")).tree;
}

export async function wholeSnapshot(worktree: Worktree, base: string): Promise<Snapshot> {
  const snapshot = await snapshotWorktree(worktree);
  refuseInnerWork(worktree, await innerWork(worktree, snapshot, base));
  const cure = "have the member resolve them, or put those files right yourself,";
  refuseConflicts(worktree, openConflicts(worktree, snapshot.tree), cure);
  refuseUnmerged(worktree, snapshot);
  return snapshot;
}

/** Commits a member's work on what it has checked out, unless it is all there. Gives the commit. */
export async function commitWork(
  worktree: Worktree,
  message: string,
  taken?: Snapshot,
): Promise<string> {
  const snapshot = taken ?? await snapshotWorktree(worktree);
  const { tree } = snapshot;
  refuseUnmerged(worktree, snapshot);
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
    removePath(`${file}.lock`);
  }
  await gitOutput(worktree, ["reset", "--quiet", "--mixed", commit, "--"]);
}

/** These come from a merge that someone ran with git, where a file is resolved once it is added. */
function refuseUnmerged(worktree: Worktree, { unmerged }: Snapshot): void {
  refuseConflicts(worktree, unmerged, "resolve them and `git add` them there");
}

function refuseConflicts({ path }: Worktree, conflicts: string[], cure: string): void {
  if (conflicts.length === 0) return;
  const message = `${path} has conflicts that aren't resolved yet, in ${conflicts.join(", ")}`;
  throw new LmctlError("invalid", message, { hint: `${cure} first`, details: { conflicts } });
}
