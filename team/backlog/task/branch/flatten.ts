/** A rebuilt branch has no merge commit. Earlier releases made those, and so may the person. */
import {
  entriesBetween,
  entriesOfEach,
  gitOutput,
  mergedTree,
  replayTree,
  scratchCommit,
  treeOf,
  treeWith,
} from "../../../base/git/mod.ts";
import { LmctlError } from "../../../error.ts";
import { shellWord, someOf } from "../../../words.ts";
import { findWork } from "./find_work.ts";
import { type BranchCommit, isWhole } from "./read_branch.ts";

/** A commit with one parent. */
export interface FlatCommit extends BranchCommit {
  /** Its change as the person resolved it in a merge. If that is empty, they took the other side. */
  resolved?: { id: string; parents: string[]; isEmpty: boolean };
}

interface Place {
  checkout: string;
  name: string;
  base: string;
}

/**
 * Gives the commits without the merges. How the person resolved a conflict becomes part of the
 * commit that conflicted, and whatever else they changed while merging is a commit of its own.
 */
export async function flatten(place: Place, all: readonly BranchCommit[]): Promise<FlatCommit[]> {
  const flat = new Map<string, FlatCommit>();
  for (const commit of all) {
    if (commit.parents.length < 2) flat.set(commit.id, { ...commit });
    else if (!await isPlainMerge(place.checkout, commit)) {
      const history = historyOf(commit, all);
      const below = history.flatMap(({ id }) => flat.get(id) ?? []);
      const foot = await footOf(place.checkout, history);
      const rest = await takeMerge(place, commit, { below, foot });
      if (rest) flat.set(commit.id, rest);
    }
  }
  return [...flat.values()];
}

/** The latest commit of the base that some commits are built on. */
export async function footOf(checkout: string, commits: readonly BranchCommit[]): Promise<string> {
  const feet = new Set(commits.flatMap(({ parents }) => parents))
    .difference(new Set(commits.map(({ id }) => id)));
  if (feet.size === 1) return [...feet][0];
  return (await gitOutput(checkout, ["merge-base", "--independent", ...feet])).split("\n")[0];
}

async function isPlainMerge(checkout: string, { parents, tree }: BranchCommit): Promise<boolean> {
  if (parents.length > 2) return false;
  const merged = await mergedTree(checkout, parents[0], parents[1]);
  return merged.conflicts.length === 0 && merged.tree === tree;
}

function historyOf(commit: BranchCommit, all: readonly BranchCommit[]): BranchCommit[] {
  const ids = new Set([commit.id]);
  for (const { id, parents } of all.toReversed()) {
    if (ids.has(id)) parents.forEach((parent) => ids.add(parent));
  }
  return all.filter(({ id }) => ids.has(id));
}

/** Notes the resolutions in the commits below a merge, and gives what else the merge has changed. */
async function takeMerge(
  place: Place,
  merge: BranchCommit,
  { below, foot }: { below: readonly FlatCommit[]; foot: string },
): Promise<FlatCommit | undefined> {
  const { checkout, base } = place;
  const changeBetween = async (from: string, to: string): Promise<[string, string]> => {
    const parent = await scratchCommit(checkout, from, [foot]);
    return [await scratchCommit(checkout, to, [parent]), parent];
  };
  const changes = await entriesOfEach(checkout, below);
  let tree = await treeOf(checkout, foot);
  for (const [at, commit] of below.entries()) {
    const { id, parents: [parent] } = commit.resolved ?? commit;
    const before = tree;
    const replayed = await replayTree(checkout, { base: parent, commit: id }, before);
    const { conflicts } = replayed;
    tree = replayed.tree;
    if (conflicts.length === 0) continue;

    // A later commit's changes mustn't become this one's, or they would stay when that is dropped.
    const isShared = below.slice(at + 1).some((later) =>
      changes.get(later.id)?.some(({ path }) => conflicts.includes(path))
    );
    if (isShared && !commit.isInBase) throw sharedConflict(place, { merge, foot, conflicts });
    // A commit that the base has is about to leave the branch, so it can't hold a resolution.
    const entries = await entriesBetween(checkout, tree, commit.isInBase ? before : merge.tree);
    tree = await treeWith(checkout, tree, entries.filter(({ path }) => conflicts.includes(path)));
    const [resolved, ...parents] = await changeBetween(before, tree);
    commit.resolved = { id: resolved, parents, isEmpty: tree === before };
  }
  if (tree === merge.tree) return undefined;
  const [id, ...parents] = await changeBetween(tree, merge.tree);
  const found = await findWork(checkout, [{ commit: id }], { within: base });
  return { ...merge, id, parents, isInBase: isWhole(found.get(id)) };
}

function sharedConflict(
  { name }: Place,
  { merge, foot, conflicts }: { merge: BranchCommit; foot: string; conflicts: string[] },
): LmctlError {
  return new LmctlError(
    "merge_conflict",
    `Cannot rebuild ${name}: your merge ${merge.id.slice(0, 12)} resolved conflicts in ` +
      `${someOf(conflicts)}, which several of its commits change`,
    {
      hint: "the branch is as it was; take its work, or resolve each commit with " +
        `\`git rebase ${foot.slice(0, 12)} ${shellWord(name)}\`, and lmctl follows what you do`,
    },
  );
}
