/** Tries a team's set-up and check on a commit, as the gate would. No agent runs. */
import { treeOf } from "../../../base/git/mod.ts";
import type { CheckResult } from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import { judge } from "../../../gate/mod.ts";
import {
  CleanCheckouts,
  type JobListener,
  openRunners,
  refuseChoiceOfMember,
  type Runners,
} from "../../../gate/runner/mod.ts";
import { type Caller, isOperator } from "../../../programs/runtime/mod.ts";
import { confinedHint } from "../../../programs/sandbox/mod.ts";
import { type Trial, type TrialNames, trialsOf } from "./check_trials.ts";
import { NO_SETUP_HINT, SETUP_HINT } from "../run/start_check.ts";
import { commitAlone, summaryOfCommit } from "../run/run_gate.ts";

export interface CheckCommitOptions extends TrialNames {
  /** Where they run. The default is the setting `runner`, but a shell is always here. */
  runners?: readonly string[];
  listener: CheckCommitListener;
}

export interface CheckCommitListener extends JobListener {
  /** A check is about to be set up. It is one `of` several if the members' checks differ. */
  began(trial: Trial, of: number): void;
  ended(result: TrialResult): void;
  warned(text: string): void;
  /** The terminal is about to be handed to the user's shell. */
  opening(dir: string): Promise<void>;
}

export interface TrialResult extends Trial {
  /** The last command that ran, which is the set-up if that failed. */
  check?: CheckResult;
  log?: string;
  durationMs: number;
  failure?: LmctlError;
}

/** Runs each of the team's different checks, or that of one member. */
export async function checkCommit(
  caller: Caller,
  options: CheckCommitOptions,
): Promise<TrialResult[]> {
  if (!isOperator(caller)) refuseChoiceOfMember(options.runners);
  const all = await trialsOf(caller, options);
  const trials = all.filter(({ demands }) => demands.commands.length > 0);
  const unchecked = all.filter((trial) => !trials.includes(trial))
    .flatMap(({ members }) => members).join(", ");
  if (trials.length === 0) {
    throw new LmctlError("invalid", `There is no check for ${unchecked || "this team"}`, {
      hint: 'put one on the line of a member that changes files, as in check="npm test"',
    });
  }
  if (unchecked) options.listener.warned(`there is no check for ${unchecked}`);
  const { listener } = options;
  const { owner } = caller.runtime.liveness;
  const warned = (text: string): void => listener.warned(text);
  await using runners = await openRunners(options.runners, { owner, listener, warned });
  const results: TrialResult[] = [];
  for (const trial of trials) {
    listener.began(trial, trials.length);
    results.push(await runTrial(caller, trial, { runners, listener }));
  }
  return results;
}

/** Opens the user's shell in a checkout that is set up as for a check, and gives its exit code. */
export async function openCheckShell(caller: Caller, options: CheckCommitOptions): Promise<number> {
  if (!isOperator(caller)) {
    throw new LmctlError("access_denied", "A shell is for a person, not for a turn");
  }
  const { listener } = options;
  const trials = await trialsOf(caller, options);
  const places = trials.map(({ checkout, demands: { folder, setup, copy, expose } }) =>
    JSON.stringify([checkout, folder, setup, copy, expose])
  );
  if (new Set(places).size !== 1) {
    const members = trials.flatMap(({ members }) => members).join(", ");
    const why = members ? `${members} aren't all set up alike` : "no member may change files";
    throw new LmctlError("invalid", `Cannot choose a set-up for the shell: ${why}`, {
      hint: "name a member with --for",
    });
  }
  listener.began(trials[0], 1);
  await using checkouts = checkoutsFor(caller, trials[0], listener);
  return await checkouts.openShell({ ...trials[0], signal: caller.signal }, (dir, failure) => {
    if (failure) listener.warned(`set-up failed with exit code ${failure.exitCode}`);
    return listener.opening(dir);
  });
}

async function runTrial(
  caller: Caller,
  trial: Trial,
  { runners, listener }: { runners: Runners; listener: CheckCommitListener },
): Promise<TrialResult> {
  const { checkout, commit, demands } = trial;
  const { signal } = caller;
  const startedAt = Date.now();
  const runner = runners.at({ ...demands, checkout });
  const candidate = commitAlone(checkout, { commit, tree: await treeOf(checkout, commit) });
  const { check, log, refusal } = await judge(candidate, demands, { runner, signal });
  const durationMs = Date.now() - startedAt;
  const hook = refusal
    ? undefined
    : await runner.tryHooks({ commit, tree: candidate.tree, signal });
  if (hook) {
    listener.warned(
      `the ${hook.hook} hook fails in a clean checkout, so \`lmctl task run\` won't start; ` +
        "have setup= install what it needs, or give that --no-verify",
    );
  }
  const failure = refusal && new LmctlError(
    "check_failed",
    `${commit.slice(0, 7)} ${summaryOfCommit(refusal)}`,
    { hint: confinedHint(refusal.toExpose) + hintFor(trial, check) },
  );
  const result = { ...trial, check, log, durationMs, failure };
  listener.ended(result);
  return result;
}

function hintFor({ demands, uncommitted }: Trial, check?: CheckResult): string {
  if (check && !demands.commands.includes(check.command)) return SETUP_HINT;
  if (uncommitted.length > 0) return "if it needs your uncommitted changes, commit them first";
  if (!demands.setup) return NO_SETUP_HINT;
  return "if it passes in your own folder, it may need a file that git ignores: name that in copy=";
}

function checkoutsFor(caller: Caller, trial: Trial, listener: JobListener): CleanCheckouts {
  const { owner } = caller.runtime.liveness;
  return new CleanCheckouts({ ...trial.demands, checkout: trial.checkout, owner, listener });
}
