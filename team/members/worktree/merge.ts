/** Merges a worktree into the user's checkout, which changes last and in one step. */
import { asError, LmctlError } from "../../error.ts";
import {
  ancestry,
  commitTree,
  entriesBetween,
  fastForward,
  git,
  gitFields,
  gitOutput,
  lockRepository,
  mergeCommits,
  type Snapshot,
} from "../../base/git/mod.ts";
import { withoutTaskIds } from "../../base/policy/mod.ts";
import {
  finishMove,
  followCommits,
  hasLeftOut,
  hold,
  mayLeaveOut,
  setHead,
  shareRefs,
  type Workspace,
} from "../../workspace/mod.ts";
import { commitWork, wholeSnapshot } from "./commit_work.ts";
import { branchOf, headOf, type Position, positionOf } from "./position.ts";
import { syncWorktree } from "./sync.ts";

export interface MergeRequest {
  /** Whose work it is, for the commit message. */
  alias: string;
  signal: AbortSignal;
  /**
   * Judges the merged commit, where `base` is the user's HEAD. It throws to stop the merge. It may
   * give a later commit to merge in its place, such as one that a hook has reformatted.
   */
  judge?: (merged: { base: string; commit: string }) => Promise<string | void>;
  /** Whether the member's commits hold something that must stay out of the user's history. */
  hidesSomething?: (commits: { base: string; commit: string }) => Promise<boolean>;
}

export interface Merge extends Position {
  /** The branch that the user's checkout is on. */
  into: string;
  /** How many commits the checkout lacked. */
  commits: number;
  conflicts: string[];
  /** The files that the merge adds to the checkout. */
  newFiles: string[];
  leftOut: string[];
}

/** Commits what the member left uncommitted, and merges. Nobody may be working in the worktree. */
export async function mergeWorktree(worktree: Workspace, request: MergeRequest): Promise<Merge> {
  const { checkout } = worktree;
  const into = await branchToMergeInto(checkout);
  await finishMove(worktree);
  await shareRefs(worktree);
  const position = await positionOf(worktree);
  const snapshot = await wholeSnapshot(worktree, position.base);
  await commitWork(worktree, `Commit the work that ${request.alias} left uncommitted`, snapshot);
  await keepOutOfHistory(worktree, snapshot, request);
  const { head: tip, branch = tip } = await followCommits(worktree);
  const commits = Number(await gitOutput(checkout, ["rev-list", "--count", `HEAD..${tip}`]));
  const { leftOut } = snapshot;
  const merge = { ...position, branch, into, commits, leftOut, conflicts: [], newFiles: [] };
  if (commits === 0) return merge;
  while (true) {
    const sides = await ancestry(checkout, "HEAD", tip);
    const message = `Merge branch '${branch}' into ${into}`;
    const { commit: merged, conflicts } = await mergeCommits(checkout, sides, message);
    if (merged === undefined) return { ...merge, conflicts };
    // Nothing else keeps it from `git gc` while it is checked.
    await hold(worktree, merged);
    const judged = await request.judge?.({ base: sides.ours, commit: merged })
      .catch(async (thrown) => {
        // The member can only fix a result that it has.
        if (asError(thrown).kind === "check_failed") await syncWorktree(worktree, merged);
        throw thrown;
      });
    const commit = judged ?? merged;
    const entries = await entriesBetween(checkout, sides.ours, commit);
    using _lock = await lockRepository(checkout, request.signal);
    if (await branchToMergeInto(checkout) !== into) {
      throw new LmctlError("invalid", `${checkout} was switched away from ${into} meanwhile`, {
        hint: "nothing was merged; merge again",
      });
    }
    // A commit that came meanwhile makes another result, which has not been checked.
    if (await headOf(checkout) !== sides.ours) continue;
    await fastForward(checkout, commit, entries);
    const newFiles = entries.filter(({ status }) => status === "A").map(({ path }) => path);
    return { ...merge, newFiles };
  }
}

async function branchToMergeInto(checkout: string): Promise<string> {
  if ((await git(checkout, ["rev-parse", "--quiet", "--verify", "MERGE_HEAD"])).ok) {
    throw new LmctlError("invalid", `${checkout} is in the middle of another merge`, {
      hint: "commit or abort that one first",
    });
  }
  const branch = await branchOf(checkout);
  if (branch !== undefined) return branch;
  const why = `${checkout} is on no branch, so a merge would be easy to lose`;
  throw new LmctlError("invalid", why, { hint: "switch to a branch first" });
}

/** If the member's own commits hold a file that is left out, a secret or a task's id, they become one. */
async function keepOutOfHistory(
  worktree: Workspace,
  snapshot: Snapshot,
  { hidesSomething }: MergeRequest,
): Promise<void> {
  const { checkout } = worktree;
  const [{ base }, { head }] = [await positionOf(worktree), await followCommits(worktree)];
  const log = ["log", "--no-show-signature", "--no-renames", "--reverse", `${base}..${head}`];
  const holdsLeftOut = async (): Promise<boolean> => {
    const committed = await gitFields(checkout, [...log, "-c", "--format=", "--name-only", "-z"]);
    return await hasLeftOut(worktree, committed, { snapshot, base });
  };
  const given = await gitOutput(checkout, [...log, "--format=%B"]);
  // That trailer would mark a task as taken.
  const message = withoutTaskIds(given);
  const mustSquash = message !== given ||
    (mayLeaveOut(worktree, snapshot) && await holdsLeftOut()) ||
    await hidesSomething?.({ base, commit: head });
  if (!mustSquash) return;
  const commit = await commitTree(checkout, { tree: snapshot.tree, parents: [base], message });
  await setHead(worktree, commit, commit);
}
