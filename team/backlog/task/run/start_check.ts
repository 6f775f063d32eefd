/** Before a run spends anything, it makes sure that its members can work and their checks pass. */
import { checksFor } from "../../../base/policy/mod.ts";
import type { CheckResult, TaskRow } from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import type { Demands, Refusal } from "../../../gate/mod.ts";
import type { Team, TeamMember } from "../../../members/teamfile/mod.ts";
import { confinedHint, requireSandbox } from "../../../programs/sandbox/mod.ts";
import { canTakeOver, earlierLinesOf, withChecksOf } from "../hand_over.ts";
import type { LandingBranch } from "./landing_branch.ts";
import { demandsOfLine } from "../work/open_task.ts";
import { grantForTasks, linesFor } from "../task_lines.ts";
import type { TaskRun } from "./task_run.ts";
import { commitAlone, summaryOfCommit } from "./run_gate.ts";

export const SETUP_HINT = "correct setup= or what it needs, and try again";
export const NO_SETUP_HINT =
  'a clean checkout has no dependencies until setup= installs them, as in setup="npm ci"';

/** Throws if some line can't run tasks, or if its check or a hook already fails at the start. */
export async function checkStart(run: TaskRun, team: Team, queued: TaskRow[]): Promise<void> {
  const { caller, store, options, checks } = run;
  if (run.gate.isLocal) await requireSandbox();
  const tried = new Set<string>();
  const unchecked = new Set<string>();
  for (const { member, earlier } of linesToTry(run, team, queued)) {
    const grant = grantForTasks(caller, { team, member });
    const branch = await run.landingBranch(grant.dir);
    const { commands } = checksFor(withChecksOf(store, earlier, checks), grant, true);
    if (commands.length === 0) unchecked.add(member.alias);
    const ofLine = demandsOfLine(run, member, { grant, checkout: branch.checkout });
    const demands = { ...ofLine, commands: options.allowFailing ? [] : commands };
    run.gate.expect(demands);
    const key = JSON.stringify([branch.checkout, demands]);
    if (!tried.has(key)) await tryStartingCommit(run, branch, demands);
    tried.add(key);
  }
  if (unchecked.size === 0) return;
  options.listener?.warned?.(
    `there is no check for ${[...unchecked].join(", ")}, so whatever changes is landed; ` +
      "give --check, or put check= in the teamfile",
  );
}

/** Each line that some task may come to, with the lines that it would have had before. */
function linesToTry(
  run: TaskRun,
  team: Team,
  queued: readonly TaskRow[],
): { member: TeamMember; earlier: number[] }[] {
  const { store, options: { follow, listener }, escalateTo: to } = run;
  const forNewTasks = team.members.filter(({ id }) => follow && run.defaultLineIds.has(id));
  const all = [
    ...queued.flatMap((task) =>
      linesFor(run, team, task).map((member) => ({ member, earlier: earlierLinesOf(task) }))
    ),
    ...forNewTasks.map((member) => ({ member, earlier: [] })),
  ];
  const first = [
    ...new Map(all.map((each) => [`${each.member.id} ${each.earlier}`, each])).values(),
  ];
  const escalated = first.flatMap(({ member: { id, alias }, earlier }) => {
    if (!to || id === to.id) return [];
    if (canTakeOver(store, to, id)) return [{ member: to, earlier: [...earlier, id] }];
    listener?.warned?.(`${alias}'s tasks can't go to ${to.alias}, which works in another folder`);
    return [];
  });
  return [...first, ...escalated];
}

async function tryStartingCommit(
  run: TaskRun,
  branch: LandingBranch,
  demands: Demands,
): Promise<void> {
  const { checkout, name } = branch;
  const { commit, tree } = await branch.tip();
  const { gate, caller: { signal }, options: { listener } } = run;
  const { check, refusal } = await gate.judge(commitAlone(checkout, { commit, tree }), demands, {
    signal,
    checking: (command) => listener?.trying?.(command),
  });
  if (refusal) throw startFailure(name, { check, refusal }, demands);
  if (demands.skip?.includes("hooks")) return;
  const failed = await gate.runnerFor(checkout, demands).tryHooks({ commit, tree, signal });
  if (!failed) return;
  if (failed.failedSetup) throw setUpFailure(name, { ...failed, command: failed.failedSetup });
  const what =
    `Before any task ran, the ${failed.hook} hook failed on ${name}, in a clean checkout`;
  throw new LmctlError("check_failed", `${what}\n${failed.output}`.trim(), {
    hint: confinedHint(failed.toExpose) +
      "have setup= install what it needs, or add --no-verify to leave the hooks out",
  });
}

export function startFailure(
  branch: string,
  { check, refusal }: { check?: CheckResult; refusal: Refusal },
  { commands, setup }: Demands,
): LmctlError {
  const { evidence = "", toExpose } = refusal;
  if (check && !commands.includes(check.command)) {
    return setUpFailure(branch, { ...check, toExpose });
  }
  const mend =
    "fix that and commit it, or give `task run` --allow-failing if the tasks are to fix it";
  const hint = setup ? mend : `${NO_SETUP_HINT}; otherwise ${mend}`;
  const what = `Before any task ran, ${branch} ${summaryOfCommit(refusal)}`;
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
