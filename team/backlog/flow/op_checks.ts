/** The checks of a flow's ops. Agents write plans and may edit them, so a plan only adds checks. */
import { aliasKey } from "../../../grammar/teamfile.ts";
import { confirmedCommands, recordedGrant, refuseUnknownCheck } from "../../members/access/mod.ts";
import { type AskedChecks, combineChecks, mayRunCommand } from "../../base/policy/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { requireSandbox } from "../../programs/sandbox/mod.ts";
import { loadTeam } from "../../members/teamfile/mod.ts";
import { excerpt } from "../../words.ts";
import type { Op, Plan } from "./plan.ts";
import { FlowRun } from "./run.ts";
import type { FlowSettings } from "./settings.ts";

/** What an op must pass, besides the keys of its agent's line. */
export function checksOfOp({ settings }: FlowRun, op: Op): AskedChecks {
  const { check, review, protect, rounds } = op;
  const own = {
    commands: check ? [check] : [],
    reviewers: review ? [review] : [],
    protect,
    rounds,
  };
  return combineChecks(settings.checks ?? {}, own);
}

/** Throws if the flow has a check to run, and the sandbox for it doesn't work. */
export async function requireSandboxFor({ settings, store }: FlowRun, plan?: Plan): Promise<void> {
  const members = settings.teamfile ? loadTeam(store, settings.teamfile).members : [];
  const lines = [...members.map(({ line }) => line), ...plan?.ops ?? []];
  if (settings.checks?.commands?.length || lines.some(({ check }) => check)) await requireSandbox();
}

/** Takes the checks of a plan that the caller itself gave as allowed, if the caller may give them. */
export function allowChecksOf(caller: Caller, settings: FlowSettings, plan: Plan): void {
  settings.givenChecks = [...new Set(plan.ops.flatMap(({ check }) => check ?? []))];
  for (const check of settings.givenChecks) refuseUnknownCheck(caller, settings.teamfile, check);
}

/** The checks that nobody allowed, and the reviewers that don't exist. */
export function checkProblems(caller: Caller, settings: FlowSettings, plan: Plan): string[] {
  const { store } = caller.runtime;
  const { teamfile, checks, givenChecks = [] } = settings;
  const members = teamfile ? loadTeam(store, teamfile).members : undefined;
  const planner = members?.[0] && recordedGrant(store, members[0].id);
  const known = [
    ...givenChecks,
    ...checks?.commands ?? [],
    ...teamfile ? confirmedCommands(store, teamfile) : [],
  ];
  const aliases = members?.map(({ alias }) => alias) ?? plan.agents.map(({ id }) => id);
  const reviewers = [...checks?.reviewers ?? [], ...plan.ops.flatMap(({ review }) => review ?? [])];
  return [
    ...plan.ops.flatMap(({ id, check }) =>
      !check || known.includes(check) || (planner && mayRunCommand(planner, check))
        ? []
        : `op "${id}": no operator gave the check \`${excerpt(check, 200)}\`; leave it out, or ` +
          "start the plan anew with --plan"
    ),
    ...[...new Set(reviewers)]
      .filter((name) => !name.includes(":") && !aliases.some((a) => aliasKey(a) === aliasKey(name)))
      .map((name) => `the reviewer "${name}" is none of ${aliases.join(", ")}, and no FILE:ALIAS`),
  ];
}

/** A plan that was edited, with each op's checks from the plan as it last started. */
export function withEarlierChecks(run: FlowRun, plan: Plan, earlier: Plan | null): Plan {
  const ops = plan.ops.map((op) => {
    const before = earlier?.ops.find(({ id }) => id === op.id);
    const lost = before?.protect?.filter((glob) => !op.protect?.includes(glob)) ?? [];
    const changed = (["check", "review"] as const).filter((key) =>
      before?.[key] && before[key] !== op[key]
    );
    if (lost.length + changed.length === 0) return op;
    run.listener?.warned(`${op.id} keeps its earlier checks; only a new run with --plan drops one`);
    const kept = Object.fromEntries(changed.map((key) => [key, before?.[key]]));
    return { ...op, ...kept, ...lost.length > 0 && { protect: [...op.protect ?? [], ...lost] } };
  });
  return { ...plan, ops };
}

/** A flag of a resume takes the place of the same flag of the start, and leaves the others. */
export function resumedChecks(before: AskedChecks = {}, given: AskedChecks = {}): AskedChecks {
  const { commands, reviewers, replaces = [] } = given;
  return {
    ...combineChecks(before, given),
    commands: commands?.length || replaces.includes("check") ? commands : before.commands,
    reviewers: reviewers?.length || replaces.includes("reviewer") ? reviewers : before.reviewers,
    protect: given.protect ?? before.protect,
  };
}
