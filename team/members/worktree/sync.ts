/**
 * Brings a commit into a worktree. The result is worked out first and noted in the worktree's
 * state, and only then do files change, so a sync that was cut short can be finished.
 */
import { join } from "node:path";
import {
  ancestry,
  entriesBetween,
  gitOutput,
  innerWork,
  mergeCommits,
  mergedTree,
  openMerge,
  refuseInnerWork,
  scratchCommit,
  type Snapshot,
  snapshotWorktree,
} from "../../base/git/mod.ts";
import { isWithin, replaceFile } from "../../base/platform/mod.ts";
import {
  type PendingSync,
  updateWorktreeState,
  type Worktree,
  worktreeState,
} from "../../base/store/mod.ts";
import { commitWork, resetIndex } from "./commit_work.ts";
import { openConflicts } from "./conflicts.ts";
import { writeFiles } from "./write_files.ts";

/**
 * Merges a commit into a worktree that nobody is working in. Uncommitted work stays uncommitted,
 * and files that conflict get markers. It gives all open conflicts, earlier ones included.
 */
export async function syncWorktree(
  worktree: Worktree,
  commit: string,
): Promise<{ conflicts: string[] }> {
  await finishSync(worktree);
  const untold = worktreeState(worktree).untoldTree;
  const earlier = openConflicts(worktree, untold && (await snapshotWorktree(worktree)).tree);
  if (openMerge(worktree) === commit) return { conflicts: earlier };
  if (openMerge(worktree)) await commitWork(worktree, "Merge work that conflicted");
  const commits = await ancestry(worktree, "HEAD", commit);
  const { ours, theirs, base } = commits;
  if (base === theirs) return { conflicts: earlier };
  const snapshot = await snapshotWorktree(worktree);
  const from = snapshot.tree;
  const result = await mergedTree(worktree, await scratchCommit(worktree, from, [ours]), theirs);
  await refuseToReplaceRepositories(worktree, snapshot, result.tree);
  const { commit: merged } = await mergeCommits(worktree, commits, `Merge ${theirs.slice(0, 12)}`);
  const conflicts = [...new Set([...earlier, ...result.conflicts])];
  const head = merged ?? ours;
  const sync = {
    commit: theirs,
    from,
    to: result.tree,
    oldHead: ours,
    head,
    open: !merged,
    conflicts,
  };
  updateWorktreeState(worktree, { pendingSync: sync });
  await applySync(worktree, sync);
  return { conflicts };
}

/** Finishes a sync that was cut short, and keeps what was edited since. */
export async function finishSync(worktree: Worktree): Promise<void> {
  const { pendingSync: sync } = worktreeState(worktree);
  if (!sync) return;
  const { tree: from } = await snapshotWorktree(worktree);
  const base = await scratchCommit(worktree, sync.from, []);
  const { tree: to, conflicts } = await mergedTree(
    worktree,
    await scratchCommit(worktree, from, [base]),
    await scratchCommit(worktree, sync.to, [base]),
  );
  // Commits that the member made since are kept, and the merge stays open on top of them.
  const now = await gitOutput(worktree, ["rev-parse", "HEAD"]);
  const moved = now === sync.oldHead || now === sync.head ? {} : { head: now, open: true };
  const all = [...new Set([...sync.conflicts, ...conflicts])];
  await applySync(worktree, { ...sync, ...moved, from, to, conflicts: all });
}

async function applySync(worktree: Worktree, sync: PendingSync): Promise<void> {
  const { commit, from, to, head, open, conflicts } = sync;
  await writeFiles(worktree, from, to);
  await resetIndex(worktree, head);
  if (open) replaceFile(join(worktree.gitDir, "MERGE_HEAD"), `${commit}\n`, 0o644);
  updateWorktreeState(worktree, {
    pendingSync: undefined,
    base: commit,
    conflicts,
    untoldTree: conflicts.length > 0 ? to : undefined,
  });
}

/** A submodule that moves is filled anew, which must not cost the work in it. */
async function refuseToReplaceRepositories(
  worktree: Worktree,
  snapshot: Snapshot,
  to: string,
): Promise<void> {
  if (snapshot.repositories.length === 0) return;
  const changed = (await entriesBetween(worktree, snapshot.tree, to)).map(({ path }) => path);
  const repositories = snapshot.repositories.filter((folder) =>
    changed.some((path) => isWithin(path, folder) || isWithin(folder, path))
  );
  refuseInnerWork(worktree, await innerWork(worktree, { ...snapshot, repositories }, "HEAD"));
}
