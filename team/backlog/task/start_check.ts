/** Before a run spends anything, it makes sure that its members can work and their checks pass. */
import { checksFor } from "../../base/policy/mod.ts";
import type { CheckResult } from "../../base/store/mod.ts";
import { LmctlError } from "../../error.ts";
import type { Demands, Verdict } from "../../gate/mod.ts";
import type { Team, TeamMember } from "../../members/teamfile/mod.ts";
import { confinedHint, requireSandbox } from "../../programs/sandbox/mod.ts";
import type { LandingBranch } from "./landing_branch.ts";
import { demandsOfLine } from "./open_task.ts";
import { grantForTasks } from "./task_lines.ts";
import type { TaskRun } from "./task_run.ts";

export const SETUP_HINT = "correct setup= or what it needs, and try again";
export const NO_SETUP_HINT =
  'a clean checkout has no dependencies until setup= installs them, as in setup="npm ci"';

/** Throws if some line can't run tasks, or if its check or a hook already fails at the start. */
export async function checkStart(run: TaskRun, team: Team, members: TeamMember[]): Promise<void> {
  const { caller, options, checks } = run;
  await requireSandbox();
  const tried = new Set<string>();
  const unchecked: string[] = [];
  for (const member of members) {
    const grant = grantForTasks(caller, { team, member });
    const branch = await run.landingBranch(grant.dir);
    const { commands } = checksFor(checks, grant, true);
    if (commands.length === 0) unchecked.push(member.alias);
    const ofLine = demandsOfLine(run, member, { grant, checkout: branch.checkout });
    const demands = { ...ofLine, commands: options.allowFailing ? [] : commands };
    run.gate.expect(demands);
    const key = JSON.stringify([branch.checkout, demands]);
    if (!tried.has(key)) await tryStartingCommit(run, branch, demands);
    tried.add(key);
  }
  if (unchecked.length === 0) return;
  options.listener?.warned?.(
    `there is no check for ${unchecked.join(", ")}, so whatever changes is landed; ` +
      "give --check, or put check= in the teamfile",
  );
}

async function tryStartingCommit(
  run: TaskRun,
  branch: LandingBranch,
  demands: Demands,
): Promise<void> {
  const { checkout, name } = branch;
  const { commit, tree } = await branch.tip();
  const { gate, caller: { signal }, options: { listener } } = run;
  const verdict = await gate.judge({ checkout, base: commit, commit, tree, message: "" }, demands, {
    signal,
    checking: (command) => listener?.trying?.(command),
  });
  if (verdict.refusal) throw startFailure(name, verdict, demands);
  if (demands.skip?.includes("hooks")) return;
  const failed = await gate.runnerFor(checkout, demands).tryHooks({ commit, signal });
  if (!failed) return;
  if (failed.failedSetup) throw setUpFailure(name, { ...failed, command: failed.failedSetup });
  const what =
    `Before any task ran, the ${failed.hook} hook failed on ${name}, in a clean checkout`;
  throw new LmctlError("check_failed", `${what}\n${failed.output}`.trim(), {
    hint: confinedHint(failed.toExpose) +
      "have setup= install what it needs, or add --no-verify to leave the hooks out",
  });
}

function startFailure(branch: string, verdict: Verdict, { commands, setup }: Demands): LmctlError {
  const { check, refusal: { summary = "", evidence = "", toExpose } = {} } = verdict;
  if (check && !commands.includes(check.command)) {
    return setUpFailure(branch, { ...check, toExpose });
  }
  const mend = "fix that and commit it, or add --allow-failing if the tasks are to fix it";
  const hint = setup ? mend : `${NO_SETUP_HINT}; otherwise ${mend}`;
  const what = `Before any task ran, ${branch} ${summary.replace("its check", "the check")}`;
  return new LmctlError("check_failed", `${what}\n${evidence}`.trim(), {
    hint: confinedHint(toExpose) + hint,
  });
}

function setUpFailure(branch: string, setup: CheckResult & { toExpose?: string[] }): LmctlError {
  const { command, exitCode, output } = setup;
  const what = `Set-up failed on ${branch}: \`${command}\` exited with ${exitCode}`;
  return new LmctlError("invalid", `${what}\n${output}`.trim(), {
    hint: confinedHint(setup.toExpose) + SETUP_HINT,
    details: { setup: { command, exitCode, output } },
  });
}
