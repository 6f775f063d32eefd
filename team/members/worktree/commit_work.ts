import { LmctlError } from "../../error.ts";
import { commitTree, type Snapshot, treeOf } from "../../base/git/mod.ts";
import {
  followCommits,
  innerWork,
  innerWorkError,
  openConflicts,
  setHead,
  takeSnapshot,
  type Workspace,
} from "../../workspace/mod.ts";

/**
 * All of a member's work. It is an error if some work can't be in a tree, because it is inside
 * another repository, or if conflicts are open. `base` is a commit that the project has.
 */
export async function wholeSnapshot(worktree: Workspace, base: string): Promise<Snapshot> {
  const snapshot = await takeSnapshot(worktree);
  const error = innerWorkError(worktree, await innerWork(worktree, snapshot, base));
  if (error) throw error;
  const cure = "have the member resolve them, or put those files right yourself,";
  refuseConflicts(worktree, await openConflicts(worktree, snapshot.tree), cure);
  refuseUnmerged(worktree, snapshot);
  return snapshot;
}

/** Commits a member's work on what it has checked out, unless it is all there. Gives the commit. */
export async function commitWork(
  worktree: Workspace,
  message: string,
  snapshot: Snapshot,
): Promise<string> {
  const { tree } = snapshot;
  refuseUnmerged(worktree, snapshot);
  const { head, merging } = await followCommits(worktree);
  const headTree = await treeOf(worktree.checkout, head);
  // A conflict that was resolved by keeping this side changes no file, but still needs its commit.
  if (tree === headTree && merging === undefined) return head;
  const parents = merging === undefined ? [head] : [head, merging];
  const commit = await commitTree(worktree, { tree, parents, message });
  await setHead(worktree, commit, commit);
  return commit;
}

/** These come from a merge that someone ran with git, where a file is resolved once it is added. */
function refuseUnmerged(worktree: Workspace, { unmerged }: Snapshot): void {
  refuseConflicts(worktree, unmerged, "resolve them and `git add` them there");
}

function refuseConflicts({ path }: Workspace, conflicts: string[], cure: string): void {
  if (conflicts.length === 0) return;
  const message = `${path} has conflicts that aren't resolved yet, in ${conflicts.join(", ")}`;
  throw new LmctlError("invalid", message, { hint: `${cure} first`, details: { conflicts } });
}
