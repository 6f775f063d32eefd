/** Before a run lands anything, its branch is rebuilt on the base with what the person still wants. */
import { checkSigning, commitNamed, gitOutput, isAncestor } from "../../../base/git/mod.ts";
import {
  type BranchKey,
  landingBranchRow,
  lastLanding,
  type Store,
  taskById,
  type TaskRow,
  tasksOfTeam,
  whyLeftOut,
} from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import { command, shellWord, someOf } from "../../../words.ts";
import { type Base, chooseBase, warningOfUpstream } from "./base.ts";
import { lockRebuilds, rebuildBranch } from "./rebuild.ts";
import type { Rebuilder } from "./open_rebuilder.ts";

/** Gives the branch's base. No file changes. */
export async function openBranch(run: Rebuilder, key: BranchKey): Promise<Base> {
  const { store, team, caller: { signal }, options: { base: given, listener } } = run;
  const { checkout } = key;
  await checkSigning(checkout);
  using _lock = await lockRebuilds(team, signal);
  const base = await chooseBase(store, key, given);
  await refuseSharedBranch(store, key, base);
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

/** `--into` may name a branch that others build on too, and a rebuild would rewrite their commits. */
async function refuseSharedBranch(store: Store, key: BranchKey, base: Base): Promise<void> {
  const { checkout, name } = key;
  if (landingBranchRow(store, key).builtOn !== null || lastLanding(store, key).at !== null) return;
  const tip = await commitNamed(checkout, `refs/heads/${name}`);
  if (!tip || await isAncestor(checkout, tip, base.commit)) return;
  const remote = ["for-each-ref", "--format=%(refname:short)", `refs/remotes/*/${name}`];
  const [shared] = (await gitOutput(checkout, remote)).split("\n");
  if (!shared) return;
  const merges = await gitOutput(checkout, [
    "rev-list",
    "--merges",
    `${base.commit}..${tip}`,
    "--",
  ]);
  if (!merges && await isAncestor(checkout, base.commit, tip)) return;
  throw new LmctlError(
    "invalid",
    `Cannot land on ${name}: rebuilding it on ${base.name} would rewrite what ${shared} has`,
    { hint: `land --into a branch of its own, with --base ${shellWord(name)}` },
  );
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
