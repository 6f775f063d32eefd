/** Before a run spends anything, it makes sure that its members can work and their checks pass. */
import { claimMember } from "../../turn/claim/mod.ts";
import { asError, LmctlError } from "../../error.ts";
import { checksFor } from "../../base/policy/mod.ts";
import {
  type AddressedMember,
  openSideSession,
  type Team,
  type TeamMember,
} from "../../members/teamfile/mod.ts";
import { prepareTurn } from "../../turn/mod.ts";
import { runChecks } from "../../work/mod.ts";
import { checkoutOfBranch, ensureWorktree, removeWorktree } from "../../members/worktree/mod.ts";
import { grantForTasks } from "./task_lines.ts";
import { TaskRun } from "./task_run.ts";
import { openTaskSession, taskBranch } from "./task_session.ts";

/** Throws if some line can't run tasks, or if its check already fails on the starting commit. */
export async function checkStart(run: TaskRun, team: Team, members: TeamMember[]): Promise<void> {
  const { caller, options, checks } = run;
  for (const member of team.members) {
    await removeLeftover(run, member)
      .catch((thrown) => options.listener?.warned?.(asError(thrown).explanation));
  }
  const tried = new Set<string>();
  const unchecked: string[] = [];
  for (const member of members) {
    const grant = grantForTasks(caller, { team, member });
    await run.landingBranch(grant.dir);
    const { commands } = checksFor(checks, grant, true);
    if (commands.length === 0) unchecked.push(member.alias);
    const key = JSON.stringify([commands, grant.dir, grant.setup, grant.copy]);
    if (commands.length === 0 || options.allowFailing || tried.has(key)) continue;
    tried.add(key);
    await runOnStartingCommit(run, { team, member }, commands);
  }
  if (unchecked.length === 0) return;
  options.listener?.warned?.(
    `there is no check for ${unchecked.join(", ")}, so whatever changes is landed; ` +
      "give --check, or put check= in the teamfile",
  );
}

async function runOnStartingCommit(
  run: TaskRun,
  from: AddressedMember,
  commands: readonly string[],
): Promise<void> {
  const { caller, store, options } = run;
  const name = sessionName(from.member);
  const { member, grant, worktree, branch } = await openTaskSession(run, from, { name, caller });
  try {
    using claim = await claimMember(caller, member, { kind: "check", waitMs: Infinity });
    const request = { session: "either", watch: options.listener?.watch?.("") } as const;
    const failure = await runChecks({
      prepared: await prepareTurn(claim, request),
      request,
      checks: { commands, reviewers: [], protect: [] },
      round: { number: 0 },
      budgets: [],
      hops: 0,
    });
    if (!failure) return;
    const what = `${branch.name} ${failure.summary.replace("its check", "the check")}`;
    const mend = "fix that and commit it, or add --allow-failing if the tasks are to fix it";
    const hint = grant.setup
      ? mend
      : `a new worktree has no dependencies until setup= installs them, as in setup="npm ci"; otherwise ${mend}`;
    throw new LmctlError(
      "check_failed",
      `Before any task ran, ${what}\n${failure.evidence}`.trim(),
      { hint },
    );
  } finally {
    await removeWorktree(store, worktree);
  }
}

/** A run that died during this check has left its worktree behind, and perhaps the check running. */
async function removeLeftover({ caller, store }: TaskRun, from: TeamMember): Promise<void> {
  const name = sessionName(from);
  const branch = taskBranch(from.team, name);
  const dir = checkoutOfBranch(branch);
  if (!dir) return;
  // This finishes one that was half made, and ends a set-up that still runs.
  const worktree = await ensureWorktree(caller, { team: from.team, alias: from.alias, dir }, {
    branch,
  });
  // Claiming the session ends what still runs in it.
  const session = openSideSession(store, from, { name, line: { sessionDir: worktree.path } });
  using _claim = await claimMember(caller, session, { kind: "check", waitMs: Infinity });
  await removeWorktree(store, worktree);
}

/** The name of the side session that a line's checks run under. No task's id begins with `_`. */
function sessionName({ id }: TeamMember): string {
  return `_start-${id}`;
}
