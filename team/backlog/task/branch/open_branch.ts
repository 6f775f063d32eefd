/** Before a run lands anything, its branch is rebuilt on the base with what the person still wants. */
import { checkSigning } from "../../../base/git/mod.ts";
import {
  type BranchKey,
  taskById,
  type TaskRow,
  tasksOfTeam,
  whyLeftOut,
} from "../../../base/store/mod.ts";
import { command, someOf } from "../../../words.ts";
import { type Base, chooseBase, warningOfUpstream } from "./base.ts";
import { lockRebuilds, rebuildBranch } from "./rebuild.ts";
import type { Rebuilder } from "./replay.ts";

/** Gives the branch's base. No file changes. */
export async function openBranch(run: Rebuilder, key: BranchKey): Promise<Base> {
  const { store, team, caller: { signal }, options: { base: given, listener } } = run;
  const { checkout } = key;
  await checkSigning(checkout);
  using _lock = await lockRebuilds(team, signal);
  const base = await chooseBase(store, key, given);
  const warning = await warningOfUpstream(checkout, base);
  if (warning) listener?.warned?.(warning);

  const landed = tasksOfTeam(store, team, ["landed"]);
  await rebuildBranch(run, key, {
    movesToBase: () => true,
    leaving(task) {
      // A drop was cut off after it had stopped the task's revision.
      if (task.state === "dropped") return { state: "dropped", reason: null };
      const reason = whyLeftOut(store, task);
      return reason === undefined ? undefined : { state: "dropped", reason };
    },
  });
  const left = landed.map(({ id }) => taskById(store, id)).filter(({ state }) =>
    state !== "landed"
  );
  for (const notice of noticesOf(left, run.options.team)) listener?.noticed?.(notice);
  return base;
}

function noticesOf(left: readonly TaskRow[], teamfile?: string): string[] {
  const alike = Map.groupBy(left, ({ state, reason }) => `${state}: ${reason}`);
  const notices = [...alike].map(([what, tasks]) =>
    `${someOf(tasks.map(({ name }) => name), 40)} ${tasks.length > 1 ? "are" : "is"} ${what}`
  );
  const dropped = left.flatMap(({ name, state }) => state === "dropped" ? name : []);
  const retry = command("task", "retry", ...dropped, ...teamfile ? ["--team", teamfile] : []);
  return dropped.length === 0
    ? notices
    : [...notices, `${retry} brings back what was dropped, with no turn`];
}
