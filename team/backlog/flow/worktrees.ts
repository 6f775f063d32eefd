/** Passes work from op to op by git. An op's work is a commit, as its agent may go on to others. */
import { LmctlError } from "../../error.ts";
import { realPath } from "../../base/platform/mod.ts";
import { memberFolder, type TeamMember } from "../../members/teamfile/mod.ts";
import { excerpt } from "../../words.ts";
import {
  commitWork,
  openWorktreeAround,
  positionOf,
  syncWorktree,
  wholeSnapshot,
} from "../../members/worktree/mod.ts";
import type { Workspace } from "../../workspace/mod.ts";
import type { Op } from "./plan.ts";
import type { FlowRun } from "./run.ts";

/**
 * Merges the work of the ops that one comes after into its agent's worktree. Where they conflict,
 * the files get both sides, and the agent is told so as its turn starts.
 */
export async function gatherWork(run: FlowRun, member: TeamMember, op: Op): Promise<void> {
  const worktree = await worktreeOf(run, member);
  for (const id of op.after) {
    const commit = run.step(id).gitCommit;
    if (commit === null) throw new LmctlError("invalid", `The work of ${id} isn't committed`);
    await syncWorktree(worktree, commit);
  }
}

/** Commits what a finished op left, unless that was done. */
export async function commitOp(run: FlowRun, member: TeamMember, op: Op): Promise<void> {
  if (run.step(op.id).gitCommit !== null) return;
  const worktree = await worktreeOf(run, member);
  const subject = excerpt(op.task.trim().split(/\p{Cc}/u, 1)[0], 60);
  const snapshot = await wholeSnapshot(worktree, (await positionOf(worktree)).base);
  run.update(op.id, { gitCommit: await commitWork(worktree, `${op.id}: ${subject}`, snapshot) });
}

/** Gives only a worktree that lmctl made, since the user's own checkout must not get these commits. */
async function worktreeOf(run: FlowRun, member: TeamMember): Promise<Workspace> {
  const worktree = await openWorktreeAround(
    run.store,
    realPath(memberFolder(member.team, member.line)),
  );
  if (worktree) return worktree;
  throw new LmctlError("invalid", `${member.alias} has no worktree yet`, {
    hint: "seed the team, then resume",
  });
}
