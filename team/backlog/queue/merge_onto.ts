import { commitTree, replayTree } from "../../base/git/mod.ts";
import type { Candidate } from "../../gate/mod.ts";
import type { Merge, Tip } from "./merge_queue.ts";

/**
 * Puts a candidate's own changes on a commit, as the commit that would land. What the user took off
 * the branch since the work began doesn't come back with them.
 */
export async function mergeOnto(candidate: Candidate, below: Tip): Promise<Merge> {
  const { checkout, base, message } = candidate;
  const { tree, conflicts } = base === below.commit
    ? { tree: candidate.tree, conflicts: [] }
    : await replayTree(checkout, candidate, below.tree);
  if (conflicts.length > 0) return { conflicts };
  if (tree === below.tree) return {};
  const commit = await commitTree(checkout, { tree, parents: [below.commit], message });
  return { merged: { checkout, base: below.commit, commit, tree, message } };
}
