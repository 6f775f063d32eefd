/** A run from its task or plan to its synthesis. */
import { join } from "node:path";
import { aliasKey } from "../../../grammar/teamfile.ts";
import { asError, LmctlError } from "../../error.ts";
import { checkSigning } from "../../base/git/mod.ts";
import { addMembers, type Inbox, lookUpInbox, namesOf, newInbox } from "../../talk/inbox/mod.ts";
import { parseObject } from "../../json.ts";
import { recordKeptOutcomes } from "../../turn/messages/mod.ts";
import { notify } from "../../programs/notify/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { flowJson, inboxesWith, saveFlowJson, stepsOf } from "../../base/store/mod.ts";
import { count } from "../../words.ts";
import { agentProblems, teamForAgents } from "./agents.ts";
import { exists, PLAN_FILE, saveFile } from "./folder.ts";
import { keepWork, postResult } from "./op.ts";
import { allowChecksOf, checkProblems, requireSandboxFor, withEarlierChecks } from "./op_checks.ts";
import { listProblems, synthesise, writePlan } from "./orchestrator.ts";
import { type Plan, PLANNING } from "./plan.ts";
import { readPlan, warnOfIgnored } from "./read_plan.ts";
import type { FlowRun } from "./run.ts";
import { runOps } from "./schedule.ts";
import type { FlowSettings } from "./settings.ts";
import { flowState } from "./state.ts";
import { settleStep } from "./step.ts";

export interface PlanFile {
  text: string;
  /** Names it in errors. */
  source: string;
  /** Whether the caller named this file, and it isn't the run's own, which agents may edit. */
  given: boolean;
  warn(text: string): void;
}

/** The plan in a file's text, if it can run under these settings. */
export async function checkedPlan(
  caller: Caller,
  settings: FlowSettings,
  { text, source, given, warn }: PlanFile,
): Promise<Plan> {
  const read = readPlan(parseObject(text, `Cannot run ${source}`));
  if (given) allowChecksOf(caller, settings, read.plan);
  const problems = read.problems.length > 0
    ? read.problems
    : await problemsOf(caller, settings, read.plan);
  warnOfIgnored(read, warn);
  if (problems.length === 0) return read.plan;
  throw new LmctlError("invalid", `Cannot run ${source}:\n${listProblems(problems)}`);
}

/** Runs what is left of a flow. With no plan it has one written. Failures are in the steps' rows. */
export async function runFlow(
  run: FlowRun,
  options: { plan?: Plan; dryRun: boolean },
): Promise<void> {
  try {
    await runSteps(run, options);
  } catch (thrown) {
    run.failure = asError(thrown);
    throw thrown;
  } finally {
    if (!options.dryRun) notifyOfEnd(run);
  }
}

async function runSteps(
  run: FlowRun,
  options: { plan?: Plan; dryRun: boolean },
): Promise<void> {
  const { caller, settings, store } = run;
  const earlier: Plan | null = JSON.parse(flowJson(store, run.id).plan ?? "null");
  recover(run, earlier);
  if (settings.worktrees) await checkSigning(settings.cwd);
  if (!options.dryRun) await requireSandboxFor(run, options.plan);
  const plan = options.plan ? withEarlierChecks(run, options.plan, earlier) : await writePlan(run, {
    inbox: await existingInbox(caller, settings),
    problemsOf: (plan) => problemsOf(caller, settings, plan),
  });
  if (!plan) return;
  const path = join(run.folder, PLAN_FILE);
  if (!exists(path)) saveFile(run.folder, path, JSON.stringify(plan, null, 2));
  saveFlowJson(store, run.id, { plan: JSON.stringify(plan) });
  // A person may have written the plan that the orchestrator couldn't.
  if (run.step(PLANNING).turns > 0) run.update(PLANNING, { state: "done", ...NO_ERROR });
  run.listener?.planned(plan);
  if (settings.teamfile && plan.agents.some(({ model }) => model)) {
    run.listener?.warned('a teamfile\'s members keep their own models, so "model" is not used');
  }
  if (options.dryRun) return;
  await requireSandboxFor(run, plan);

  const planRun = { run, plan, team: await teamForAgents(run, plan.agents) };
  await attachInbox(run, plan);
  for (const op of plan.ops) {
    if (run.step(op.id).state === "done") await keepWork(planRun, op, false);
    else run.update(op.id, { state: "pending", ...NO_ERROR });
  }
  await runOps(planRun);
  const allDone = plan.ops.every(({ id }) => run.step(id).state === "done");
  if (settings.synthesis && allDone) await synthesise(run, planRun.team, plan);
}

function notifyOfEnd({ caller, store, folder, settings, failure }: FlowRun): void {
  const ops = flowState(store, folder)?.ops ?? [];
  const done = ops.filter(({ state }) => state === "done").length;
  const why = failure ? `. ${failure.message.split("\n")[0]}` : "";
  const text = `The flow in ${folder} ended with ${done} of ${count(ops.length, "op")} done${why}`;
  const ok = !failure && done > 0 && done === ops.length;
  notify(caller, { event: "finished", text, team: settings.teamfile ?? null, folder, ok });
}

const NO_ERROR = { errorKind: null, note: null };

/** Takes in the turns that a killed run started and never accounted for. */
function recover(run: FlowRun, before: Plan | null): void {
  recordKeptOutcomes(run.caller.runtime);
  run.store.transaction(() => {
    for (const { id } of stepsOf(run.store, run.id)) {
      const op = before?.ops.find((op) => op.id === id);
      settleStep(run, { id, done: op && ((reply) => postResult(run, op, reply)) }, true);
    }
  });
}

async function problemsOf(caller: Caller, settings: FlowSettings, plan: Plan): Promise<string[]> {
  const inbox = await existingInbox(caller, settings);
  const aliases = inbox?.teamfile ? namesOf(inbox) : undefined;
  const strangers = plan.agents.filter(({ id }) =>
    aliases && !aliases.some((alias) => aliasKey(alias) === aliasKey(id))
  );
  return [
    ...await agentProblems(caller, settings, plan),
    ...checkProblems(caller, settings, plan),
    ...strangers.map(({ id }) =>
      `agent "${id}" can't join a teamfile's inbox, whose members are ${aliases?.join(", ")}`
    ),
  ];
}

/** The inbox that a run has, or will attach to. */
export async function existingInbox(
  caller: Caller,
  { inbox }: FlowSettings,
): Promise<Inbox | undefined> {
  const word = inbox?.id ?? (inbox?.fresh ? undefined : inbox?.name);
  return word === undefined ? undefined : await lookUpInbox(caller, word);
}

async function attachInbox(run: FlowRun, plan: Plan): Promise<void> {
  const { store, settings } = run;
  const wanted = settings.inbox;
  if (!wanted) return;
  const found = await existingInbox(run.caller, settings);
  const inbox = store.transaction(() => {
    // Another run may have made it just now.
    const named = wanted.fresh ? undefined : inboxesWith(store, "name", wanted.name)[0];
    wanted.id = (found ?? named ?? newInbox(store, wanted.name, [])).id;
    run.saveSettings();
    return addMembers(store, wanted.id, plan.agents.map(({ id }) => id));
  });
  run.listener?.attached(inbox, wanted.fresh && !found);
}
