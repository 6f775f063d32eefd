/**
 * Changes a workspace's files and its HEAD. The result is worked out first and noted in the
 * workspace's state, and only then do files change, so a move that was cut short can be finished.
 */
import { entriesBetween, mergedTree, scratchCommit, type Snapshot } from "../base/git/mod.ts";
import { isWithin } from "../base/platform/mod.ts";
import { type Move, updateWorkspaceState, workspaceState } from "../base/store/mod.ts";
import { furnish } from "./furnish.ts";
import { hold } from "./held_refs.ts";
import { innerWork, innerWorkError } from "./inner_work.ts";
import { followCommits } from "./own_commits.ts";
import { handOverIndex, isSparse, readIndex } from "./own_index.ts";
import { ownHead, setOwnHead, writeOwnFile } from "./own_repository.ts";
import { takeSnapshot } from "./take_snapshot.ts";
import { lockWorkspace, type Workspace } from "./workspace.ts";
import { writeFiles } from "./write_files.ts";

/** Nobody may be working in the workspace. */
export async function moveWorkspace(workspace: Workspace, move: Move): Promise<void> {
  using _lock = await lockWorkspace(workspace, "move");
  for (const object of new Set([move.commit, move.head, move.to])) await hold(workspace, object);
  updateWorkspaceState(workspace, { pendingMove: move });
  await applyMove(workspace, move);
}

/** Finishes a move that was cut short, and keeps what was edited since. */
export async function finishMove(workspace: Workspace): Promise<void> {
  if (!workspaceState(workspace).pendingMove) return;
  using _lock = await lockWorkspace(workspace, "move");
  const { pendingMove: move } = workspaceState(workspace);
  if (!move) return;
  const now = workspace.mirror ? (await followCommits(workspace)).head : undefined;
  const { tree: from } = await takeSnapshot(workspace);
  const { tree: to, conflicts } = await mergeTrees(workspace, {
    base: move.from,
    ours: from,
    theirs: move.to,
  });
  // Commits that a member made since are kept, and the merge stays open on top of them.
  const isAsLeft = now === undefined || now === move.oldHead || now === move.head;
  const moved = isAsLeft ? {} : { head: now, open: true };
  const all = [...new Set([...move.conflicts, ...conflicts])];
  await hold(workspace, to);
  await applyMove(workspace, { ...move, ...moved, from, to, conflicts: all });
}

/** Points HEAD and the index at a commit, for a workspace whose files are `tree`. No file changes. */
export async function setHead(workspace: Workspace, commit: string, tree: string): Promise<void> {
  await hold(workspace, commit);
  await readIndex(workspace, commit, tree);
  furnish(workspace);
  // A member stays on the branch that it chose, or on none.
  const own = workspace.mirror ? ownHead(workspace) : {};
  const branch = own.branch ?? (own.commit ? undefined : workspace.branch);
  setOwnHead(workspace, { branch, commit, quit: !workspace.mirror });
  updateWorkspaceState(workspace, { head: commit, indexStamp: handOverIndex(workspace) });
  if (workspace.mirror) await followCommits(workspace);
}

/** Merges three trees, whatever history their commits have. */
export async function mergeTrees(
  workspace: Workspace,
  trees: { base: string; ours: string; theirs: string },
): ReturnType<typeof mergedTree> {
  const base = await scratchCommit(workspace, trees.base, []);
  const [ours, theirs] = await Promise.all(
    [trees.ours, trees.theirs].map((tree) => scratchCommit(workspace, tree, [base])),
  );
  return mergedTree(workspace, ours, theirs);
}

/** A submodule that moves is filled anew, which must not cost the work in it. */
export async function refuseToReplaceRepositories(
  workspace: Workspace,
  snapshot: Snapshot,
  { to, head }: { to: string; head: string },
): Promise<void> {
  if (snapshot.repositories.length === 0) return;
  const changed = (await entriesBetween(workspace, snapshot.tree, to)).map(({ path }) => path);
  const repositories = snapshot.repositories.filter((folder) =>
    changed.some((path) => isWithin(path, folder) || isWithin(folder, path))
  );
  const work = await innerWork(workspace, { ...snapshot, repositories }, head);
  const error = innerWorkError(workspace, work);
  if (error) throw error;
}

async function applyMove(workspace: Workspace, move: Move): Promise<void> {
  const { commit, from, to, head, open, conflicts } = move;
  await writeFiles(workspace, { from, to });
  // A change that is no longer committed needs its file, even outside a sparse checkout.
  if (isSparse(workspace)) await writeFiles(workspace, { from: head, to, onlyMissing: true });
  await setHead(workspace, head, to);
  if (open) writeOwnFile(workspace, "MERGE_HEAD", `${commit}\n`);
  updateWorkspaceState(workspace, {
    pendingMove: undefined,
    base: commit,
    conflicts,
    untoldTree: conflicts.length > 0 ? to : undefined,
  });
}
