/** A workspace's work as changes to one commit, its base, whatever the agent has committed. */
import type { LmctlError } from "../error.ts";
import { mergeBase, type Snapshot } from "../base/git/mod.ts";
import { updateWorkspaceState, workspaceState } from "../base/store/mod.ts";
import { openConflicts, withMarkers } from "./conflicts.ts";
import { innerWork, innerWorkError } from "./inner_work.ts";
import { coveringEntry, listIgnored } from "./left_out.ts";
import { finishMove, mergeTrees, moveWorkspace, refuseToReplaceRepositories } from "./move.ts";
import { followCommits } from "./own_commits.ts";
import { ownHead } from "./own_repository.ts";
import { takeSnapshot } from "./take_snapshot.ts";
import type { Workspace } from "./workspace.ts";

export interface WorkspaceSnapshot {
  /** Its objects are in the user's repository, and are held until the workspace is removed. */
  tree: string;
  /** The commit that the files are changes to. */
  base: string;
  /** What set-up made or changed, and links that stand in for an ignored folder. */
  leftOut: string[];
  /** The files whose conflicts are still open. */
  conflicts: string[];
  /** Work inside a submodule or another repository, which no tree can hold. */
  unlandable?: LmctlError;
}

export async function snapshotWorkspace(workspace: Workspace): Promise<WorkspaceSnapshot> {
  await finishMove(workspace);
  const { base } = workspaceState(workspace);
  const snapshot = await takeSnapshot(workspace);
  return {
    tree: snapshot.tree,
    base,
    leftOut: snapshot.leftOut,
    conflicts: await conflictsIn(workspace, snapshot),
    unlandable: innerWorkError(workspace, await innerWork(workspace, snapshot, base)),
  };
}

/**
 * The snapshot of a workspace that nobody is working in. An agent that went back to an older commit
 * hasn't undone what came since, so its work is first put on top of its base again.
 */
export async function collectWork(workspace: Workspace): Promise<WorkspaceSnapshot> {
  const { base, head } = workspaceState(workspace);
  if (ownHead(workspace).commit !== head) await rebaseWorkspace(workspace, base);
  const snapshot = await snapshotWorkspace(workspace);
  // The agent's next turn is told of them, even of those from a merge of its own.
  const { conflicts } = snapshot;
  if (conflicts.length > 0) updateWorkspaceState(workspace, { conflicts });
  return snapshot;
}

/** What git ignores in a workspace, but for what set-up made or copied. Folders end in a slash. */
export async function ignoredFiles(workspace: Workspace): Promise<string[]> {
  const made = new Set(workspaceState(workspace).setupMade);
  return (await listIgnored(workspace)).filter((path) => !coveringEntry(made, path));
}

/** Makes the workspace's HEAD `base` and its files `tree`, uncommitted. Ignored files stay. */
export async function checkOut(
  workspace: Workspace,
  { base, tree }: { base: string; tree: string },
): Promise<void> {
  await finishMove(workspace);
  const { head: oldHead } = workspaceState(workspace);
  const snapshot = await takeSnapshot(workspace);
  await refuseToReplaceRepositories(workspace, snapshot, { to: tree, head: oldHead });
  const files = { from: snapshot.tree, to: tree, conflicts: [] };
  await moveWorkspace(workspace, { ...files, commit: base, oldHead, head: base, open: false });
}

/**
 * Puts a workspace's changes, committed or not, on top of a commit, which may be behind its base.
 * They are then uncommitted, with markers where they conflict. It gives all open conflicts.
 */
export async function rebaseWorkspace(
  workspace: Workspace,
  commit: string,
): Promise<{ conflicts: string[] }> {
  await finishMove(workspace);
  const { head: oldHead, untoldTree } = workspaceState(workspace);
  const base = await startOfWork(workspace);
  if (commit === base && untoldTree === undefined) {
    return { conflicts: await openConflicts(workspace) };
  }
  const snapshot = await takeSnapshot(workspace);
  const earlier = await conflictsIn(workspace, snapshot);
  if (commit === base) return { conflicts: earlier };
  const from = snapshot.tree;
  const trees = { base: `${base}^{tree}`, ours: from, theirs: `${commit}^{tree}` };
  const { tree: to, conflicts: fresh } = await mergeTrees(workspace, trees);
  await refuseToReplaceRepositories(workspace, snapshot, { to, head: base });
  const conflicts = [...new Set([...earlier, ...fresh])];
  await moveWorkspace(workspace, {
    commit,
    from,
    to,
    oldHead,
    head: commit,
    open: false,
    conflicts,
  });
  return { conflicts };
}

/** The commit that a workspace's files are changes to: its base, unless its agent went back from there. */
async function startOfWork(workspace: Workspace): Promise<string> {
  const { base, head: handedOver } = workspaceState(workspace);
  if ((ownHead(workspace).commit ?? handedOver) === handedOver) return base;
  const { head, merging = head } = await followCommits(workspace);
  return await mergeBase(workspace.checkout, [base, head, merging]) ?? base;
}

/** Those of lmctl's making, and those of a merge that the agent ran and left with markers. */
async function conflictsIn(workspace: Workspace, { tree, unmerged }: Snapshot): Promise<string[]> {
  const open = await openConflicts(workspace, tree);
  return [...new Set([...open, ...await withMarkers(workspace, unmerged)])];
}
