/** A member's work in its worktree: looking at it, bringing it up to date, and merging it. */
import { relative } from "node:path";
import { claimMember, stoppingItsGits } from "../../turn/claim/mod.ts";
import { LmctlError } from "../../error.ts";
import { hidesFindingInHistory } from "../../gate/mod.ts";
import { isWithin, realPath } from "../../base/platform/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { type CheckResult, withdrawWorkApprovals } from "../../base/store/mod.ts";
import { memberFolder, type TeamMember } from "../../members/teamfile/mod.ts";
import {
  branchOf,
  commitsBehind,
  diffWorktree,
  headOf,
  type Merge,
  type MergeRequest,
  mergeWorktree,
  openWorktreeAround,
  type Position,
  positionOf,
  syncWorktree,
  type WorktreeDiff,
} from "../../members/worktree/mod.ts";
import { followCommits } from "../../workspace/mod.ts";
import { worktreeOf } from "./find_worktree.ts";
import { demandsOfMerge, judgeMerge, type MergeCheckOptions } from "./merge_check.ts";

export interface MergeOptions extends MergeCheckOptions {
  waitMs?: number;
}

export interface Sync extends Position {
  /** What the user's checkout is on. */
  from: string;
  /** How many commits the worktree lacked. */
  commits: number;
  conflicts: string[];
}

/** All that a member has changed, committed or not. Any caller may look. */
export async function workOf(caller: Caller, member: TeamMember): Promise<WorktreeDiff> {
  return diffWorktree(await worktreeOf(caller, member));
}

/** Copies the commits in the worktree at a path into the user's repository, and moves its branch. */
export async function followWork({ runtime: { store } }: Caller, path: string): Promise<void> {
  const worktree = await openWorktreeAround(store, realPath(path));
  if (worktree) await followCommits(worktree);
}

/** Brings what the user has checked out into a member's worktree. */
export async function syncWork(caller: Caller, member: TeamMember, waitMs?: number): Promise<Sync> {
  const worktree = await worktreeOf(caller, member);
  refuseOutsider(caller, worktree, `Syncing would change ${worktree.path}`);
  using claim = await claimMember(caller, member, { kind: "merge", waitMs });
  const head = await headOf(worktree.checkout);
  const from = await branchOf(worktree.checkout) ?? head;
  const commits = await commitsBehind(worktree) ?? 0;
  const { conflicts } = await stoppingItsGits(
    caller,
    () => claim,
    () => syncWorktree(worktree, head),
  );
  return { ...await positionOf(worktree), from, commits, conflicts };
}

/** Commits what a member left uncommitted, checks the merged result, and merges it. */
export async function mergeWork(
  caller: Caller,
  member: TeamMember,
  options: MergeOptions = {},
): Promise<Merge & { check?: CheckResult }> {
  const worktree = await worktreeOf(caller, member);
  refuseOutsider(caller, worktree, `Merging would change ${worktree.checkout}`);
  // Held, so that no turn changes files while they are being committed and checked.
  using claim = await claimMember(caller, member, { kind: "merge", waitMs: options.waitMs });
  const folder = relative(worktree.path, realPath(memberFolder(member.team, member.line)));
  const demands = demandsOfMerge(claim, options, folder);
  let check: CheckResult | undefined;
  const request: MergeRequest = {
    alias: member.alias,
    signal: caller.signal,
    hidesSomething: demands &&
      ((commits) => hidesFindingInHistory({ ...commits, checkout: worktree.checkout }, demands)),
    judge: demands && (async (merged) => {
      const result = { ...merged, checkout: worktree.checkout };
      const judged = await judgeMerge(claim, result, { ...options, demands });
      check = judged.check;
      return judged.commit;
    }),
  };
  const merge = await stoppingItsGits(caller, () => claim, () => mergeWorktree(worktree, request));
  withdrawWorkApprovals(caller.runtime.store, member.id);
  return { ...merge, check };
}

/** Work moves between the two only for the operator, or a member that may edit the checkout. */
function refuseOutsider({ turn }: Caller, { checkout }: Position["worktree"], what: string): void {
  if (!turn || turn.grant.access === "full") return;
  if (turn.grant.access === "edit" && isWithin(checkout, turn.grant.dir)) return;
  throw new LmctlError("access_denied", `${what}, which you may not`);
}
