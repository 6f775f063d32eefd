import type { Grant } from "../../base/policy/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { taskNamed, type Worktree } from "../../base/store/mod.ts";
import {
  type AddressedMember,
  openSideSession,
  type TeamMember,
  teamName,
} from "../../members/teamfile/mod.ts";
import { ensureWorktree } from "../../members/worktree/mod.ts";
import { LandingBranch, type Tip } from "./landing_branch.ts";
import { grantForTasks } from "./task_lines.ts";
import { TaskRun } from "./task_run.ts";

/** A side session with a worktree of its own, which is set up and holds the landing branch. */
export interface TaskSession {
  member: TeamMember;
  grant: Grant;
  worktree: Worktree;
  branch: LandingBranch;
  tip: Tip;
}

/** Makes a side session and its worktree from a member's line, or takes up those that exist. */
export async function openTaskSession(
  run: TaskRun,
  { team, member: from }: AddressedMember,
  { name, taskId, caller }: { name: string; taskId?: number; caller: Caller },
): Promise<TaskSession> {
  const grant = grantForTasks(caller, { team, member: from });
  const branch = await run.landingBranch(grant.dir);
  const tip = await branch.tip();
  const { dir, ...worktree } = await ensureWorktree(caller, {
    team: team.path,
    alias: from.alias,
    dir: grant.dir,
  }, {
    setup: grant.setup,
    copy: grant.copy,
    start: tip.commit,
    branch: taskBranch(team.path, name),
    earlier: taskNamed(run.store, team.path, name)?.worktree,
  });
  const line = { sessionDir: dir, worktree: true };
  const member = openSideSession(run.store, from, { name, taskId, line });
  return { member, grant, worktree, branch, tip };
}

export function taskBranch(team: string, name: string): string {
  return `lmctl/${teamName(team)}/task-${name}`;
}
