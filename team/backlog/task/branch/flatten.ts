/** A rebuilt branch has no merge commit. Earlier releases made those, and so may the person. */
import { gitOutput, mergedTree, scratchCommit } from "../../../base/git/mod.ts";
import type { BranchCommit } from "./read_branch.ts";

/**
 * Gives the commits without the merges. What the person changed while merging stays, as a commit of
 * its own. `resolved` are the merges in which they resolved conflicts, which no such commit can hold.
 */
export async function flatten(
  checkout: string,
  all: readonly BranchCommit[],
): Promise<{ commits: BranchCommit[]; resolved: BranchCommit[] }> {
  const [commits, resolved]: BranchCommit[][] = [[], []];
  for (const commit of all) {
    if (commit.parents.length < 2) commits.push(commit);
    if (commit.parents.length !== 2) continue;
    const { tree, conflicts } = await mergedTree(checkout, commit.parents[0], commit.parents[1]);
    if (conflicts.length > 0) resolved.push(commit);
    if (conflicts.length > 0 || tree === commit.tree) continue;
    const parent = await scratchCommit(checkout, tree, []);
    const id = await scratchCommit(checkout, commit.tree, [parent]);
    commits.push({ ...commit, id, parents: [parent] });
  }
  return { commits, resolved };
}

/** The latest commit of the base that some commits are built on. */
export async function footOf(checkout: string, commits: readonly BranchCommit[]): Promise<string> {
  const feet = new Set(commits.flatMap(({ parents }) => parents))
    .difference(new Set(commits.map(({ id }) => id)));
  return (await gitOutput(checkout, ["merge-base", "--independent", ...feet])).split("\n")[0];
}
