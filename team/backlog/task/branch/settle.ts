/** Finds out which commits of a branch still apply and pass, and what the branch is with just those. */
import { treeOf } from "../../../base/git/mod.ts";
import type { BranchKey, TaskRow } from "../../../base/store/mod.ts";
import { someOf } from "../../../words.ts";
import type { Entrant, Outcome } from "../../queue/mod.ts";
import { startFailure } from "../run/start_check.ts";
import { afterOf } from "../task_view.ts";
import type { Leaving } from "./branch_move.ts";
import type { FlatCommit } from "./flatten.ts";
import { planRebuild } from "./plan_rebuild.ts";
import { type Rebuilder, rebuilderFor } from "./open_rebuilder.ts";
import { demandsOfTask, replayCommits } from "./replay.ts";
import { commitAlone } from "../run/run_gate.ts";

/** A commit of the branch, and what the rebuild has made of it so far. */
export interface Item extends FlatCommit {
  tasks: TaskRow[];
  revision?: Entrant;
  outcome?: Outcome;
  leaving?: Leaving;
}

export interface Settling extends BranchKey {
  /** The branch's tip, and the commit that the new branch begins on. */
  old?: string;
  onto: string;
  /** Whether that is the base as it is now. */
  isNewBase: boolean;
  leaving(task: TaskRow): Leaving | undefined;
}

/** Replays the commits that stay, again if one has passed that needs one that didn't. It gives the tip. */
export async function settle(
  rebuilder: Rebuilder,
  items: readonly Item[],
  place: Settling,
): Promise<string> {
  const { isNewBase } = place;
  const leaving = new Map<number, Leaving>();
  for (const task of items.flatMap(({ tasks }) => tasks)) {
    const why = place.leaving(task);
    if (why) leaving.set(task.id, why);
  }
  const planned = items.map(({ id, tasks, isInBase }) => ({
    id,
    isBelow: isNewBase && isInBase,
    tasks: tasks.map((task) => ({ ...task, after: afterOf(task), isTaken: task.taken === 1 })),
  }));
  let tip: string | undefined;
  while (true) {
    const left = planRebuild(planned, leaving);
    const isSettled = items.every(({ id, outcome }) =>
      outcome?.state !== "landed" || !left.has(id)
    );
    for (const item of items) item.leaving = left.get(item.id);
    if (tip !== undefined && isSettled) return tip;

    const kept = items.filter((item) => !item.leaving);
    const replays = kept.map((item) => ({
      original: { ...item, ...item.resolved },
      task: item.tasks.at(0),
      revision: item.revision,
    }));
    const replayed = await replayCommits(rebuilder, replays, place);
    tip = replayed.tip;
    let isWhole = isNewBase;
    for (const item of items) {
      const outcome = item.outcome = item.leaving ? undefined : replayed.outcomes.shift();
      if (item.revision && outcome && outcome.state !== "landed") return tip;
      isWhole &&= !item.resolved?.isEmpty || item.isInBase;
      const why = outcome && whyNot(outcome, { name: place.name, isWhole });
      for (const { id } of item.tasks) if (why) leaving.set(id, why);
      isWhole &&= ((why ?? item.leaving)?.state ?? "taken") === "taken";
    }
    await refuseBrokenCheck(rebuilder, kept, place);
  }
}

/** `isWhole` says that the new base, with what stays before the commit, lacks nothing that it had. */
function whyNot(
  { state, conflicts = [], refusal }: Outcome,
  { name, isWhole }: { name: string; isWhole: boolean },
): Leaving | undefined {
  if (state === "landed") return undefined;
  if (state === "empty" && isWhole) return { state: "taken", reason: null };
  if (state === "empty") return { state: "unchanged", reason: `${name} no longer needs its work.` };
  const why = refusal?.summary ?? `conflicts in ${someOf(conflicts)}`;
  return { state: "queued", reason: `it had landed, but ${refusal ? "then" : "now"} ${why}` };
}

/** If the check fails without any of the commits too, the fault is none of theirs. */
async function refuseBrokenCheck(
  rebuilder: Rebuilder,
  kept: readonly Item[],
  { checkout, name, onto, old, isNewBase }: Settling,
): Promise<void> {
  const { caller: { signal }, options } = rebuilder;
  const failed = kept.find(({ outcome }) => outcome?.refusal?.failedCheck);
  const refusal = failed?.outcome?.refusal;
  if (!failed || !refusal || !old) return;
  await using ofTeam = await rebuilderFor(failed.tasks[0], rebuilder);
  const { gate } = ofTeam;
  const demands = demandsOfTask(ofTeam, checkout, failed.tasks[0]);
  const commit = isNewBase ? onto : old;
  const tip = { commit, tree: await treeOf(checkout, commit) };
  if (!isNewBase) {
    const branch = { checkout, name, tip: () => Promise.resolve(tip) };
    const fault = await gate.faultBehind(refusal, { branch, demands, signal });
    if (fault) throw fault;
  } else if (!options.allowFailing) {
    // A task's own check may well fail before that task.
    const commands = demands.commands.filter((command) => command !== failed.tasks[0].checkCommand);
    const { check, refusal } = await gate.judge(commitAlone(checkout, tip), {
      ...demands,
      commands,
    }, { signal });
    if (refusal) throw startFailure(`the base of ${name}`, { check, refusal }, demands);
  }
}
