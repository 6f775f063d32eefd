import { ancestry, mergeCommits, mergedTree, scratchCommit } from "../../base/git/mod.ts";
import {
  finishMove,
  followCommits,
  moveWorkspace,
  openConflicts,
  refuseToReplaceRepositories,
  shareRefs,
  takeSnapshot,
  type Workspace,
} from "../../workspace/mod.ts";
import { commitWork } from "./commit_work.ts";

/**
 * Merges a commit into a worktree that nobody is working in. Uncommitted work stays uncommitted,
 * and files that conflict get markers. It gives all open conflicts, earlier ones included.
 */
export async function syncWorktree(
  worktree: Workspace,
  commit: string,
): Promise<{ conflicts: string[] }> {
  await finishMove(worktree);
  await shareRefs(worktree);
  const snapshot = await takeSnapshot(worktree);
  const from = snapshot.tree;
  const earlier = await openConflicts(worktree, from);
  const { head, merging } = await followCommits(worktree);
  if (merging === commit) return { conflicts: earlier };
  const ours = merging ? await commitWork(worktree, "Merge work that conflicted", snapshot) : head;
  const commits = await ancestry(worktree.checkout, ours, commit);
  if (commits.base === commit) return { conflicts: earlier };
  const result = await mergedTree(worktree, await scratchCommit(worktree, from, [ours]), commit);
  await refuseToReplaceRepositories(worktree, snapshot, { to: result.tree, head: ours });
  const { commit: merged } = await mergeCommits(worktree, commits, `Merge ${commit.slice(0, 12)}`);
  const conflicts = [...new Set([...earlier, ...result.conflicts])];
  const heads = { oldHead: ours, head: merged ?? ours, open: !merged };
  await moveWorkspace(worktree, { commit, from, to: result.tree, ...heads, conflicts });
  return { conflicts };
}
