/** Takes landed tasks off their branch. A run that is going does that, and otherwise this process. */
import {
  type BranchKey,
  landingBranchRow,
  type Store,
  taskById,
  type TaskRow,
  tasksOfTeam,
  updateLandingBranch,
  updateTask,
  watchStore,
} from "../../../base/store/mod.ts";
import { asError, type ErrorKind, LmctlError } from "../../../error.ts";
import type { Caller } from "../../../programs/runtime/mod.ts";
import { liveTaskRun } from "../../../talk/member/mod.ts";
import type { TaskRunListener } from "../run/task_run.ts";
import { hasLeftoverFolder, removeTaskFolder } from "../work/task_folder.ts";
import { shortName } from "./base.ts";
import { openRebuilder } from "./open_rebuilder.ts";
import { lockRebuilds, rebuildBranch, type RebuildRequest } from "./rebuild.ts";

export interface DropOptions {
  /** What the tasks' rows are to say. The report names a dropped task only if it has one. */
  reason?: string;
  listener?: TaskRunListener;
}

/** It ends when the branch has moved, or throws with the branch as it was. */
export async function dropLanded(
  caller: Caller,
  given: readonly TaskRow[],
  options: DropOptions,
): Promise<void> {
  const { store } = caller.runtime;
  for (const { key, tasks } of branchesOf(given)) {
    const isDone = (): boolean => tasks.every(({ id }) => taskById(store, id).state !== "landed");
    while (!isDone() && !await dropHere(caller, { ...options, key, tasks })) {
      await askRun(caller, { ...options, key, tasks });
    }
  }
}

/** Landed tasks, by the branch that they landed on. */
export function branchesOf(tasks: readonly TaskRow[]): { key: BranchKey; tasks: TaskRow[] }[] {
  const groups = Map.groupBy(tasks, (task) => `${task.checkout}\0${task.landingBranch}`);
  return [...groups.values()].flatMap((tasks) => {
    const [{ team, checkout, landingBranch: name }] = tasks;
    return checkout && name ? { key: { team, checkout, name }, tasks } : [];
  });
}

export function leavingOf(reasons: ReadonlyMap<number, string | null>): RebuildRequest["leaving"] {
  return ({ id, taken }) =>
    reasons.has(id) && !taken ? { state: "dropped", reason: reasons.get(id) ?? null } : undefined;
}

/** Only the person changes their own branch. */
export function refuseTaken(store: Store, tasks: readonly TaskRow[]): void {
  for (const { key, tasks: [task] } of branchesOf(tasks.filter(({ taken }) => taken))) {
    const base = shortName(landingBranchRow(store, key).baseRef);
    const where = task.takenIn === null ? "has been merged" : `is already in ${base}`;
    throw new LmctlError("invalid", `Task ${task.name} ${where}, so it can't be dropped`, {
      hint: `\`git revert ${task.landingCommit?.slice(0, 12)}\` undoes it there`,
    });
  }
}

export function refuseStillLanded(store: Store, tasks: readonly TaskRow[]): void {
  const still = tasks.map(({ id }) => taskById(store, id)).filter(({ state }) =>
    state === "landed"
  );
  refuseTaken(store, still);
  if (still.length === 0) return;
  const [{ name, landingCommit, landingBranch }] = still;
  const commit = `${landingCommit?.slice(0, 12)} on ${landingBranch}`;
  throw new LmctlError(
    "invalid",
    `Cannot drop ${name}: its commit, ${commit}, has other tasks too`,
    {
      hint: "drop them all with one command, or split that commit with git",
    },
  );
}

export function recordDropError(store: Store, key: BranchKey, error: LmctlError): void {
  const { kind, message, hint } = error;
  updateLandingBranch(store, key, { dropErrorJson: JSON.stringify({ kind, message, hint }) });
}

type Drop = DropOptions & { key: BranchKey; tasks: readonly TaskRow[] };

/** The other commits pass what the team's last run asked of them. It gives false if a run is going. */
async function dropHere(caller: Caller, { key, tasks, reason, listener }: Drop): Promise<boolean> {
  const { store } = caller.runtime;
  const { team } = key;
  if (liveTaskRun(store, team)) return false;
  using _lock = await lockRebuilds(team, caller.signal);
  if (liveTaskRun(store, team)) return false;
  // A run that was killed may have left these folders, and the drop may queue their tasks again.
  for (const task of tasksOfTeam(store, team, ["landed"]).filter(hasLeftoverFolder)) {
    await removeTaskFolder(store, task)
      .catch((thrown) => listener?.warned?.(asError(thrown).explanation));
  }
  await using rebuilder = await openRebuilder(caller, team, listener);
  await rebuildBranch(rebuilder, key, {
    // A commit that the person has taken mustn't be made anew, for their next merge to bring again.
    movesToBase: ({ commits }) => commits.some(({ isInBase }) => isInBase),
    leaving: leavingOf(new Map(tasks.map(({ id }) => [id, reason ?? null]))),
  });
  refuseStillLanded(store, tasks);
  return true;
}

/** It ends when the run has done it, or has gone. */
async function askRun(caller: Caller, { key, tasks, reason = "" }: Drop): Promise<void> {
  const { store } = caller.runtime;
  const ask = (dropRequest: string | null): void =>
    store.transaction(() => {
      updateLandingBranch(store, key, { dropErrorJson: null });
      for (const { id } of tasks) updateTask(store, id, { dropRequest });
    });
  const isAsked = ({ id }: TaskRow): boolean => {
    const { state, dropRequest } = taskById(store, id);
    return state === "landed" && dropRequest !== null;
  };
  ask(reason);
  try {
    for await (const _ of watchStore(store, caller.signal)) {
      if (!tasks.some(isAsked) || !liveTaskRun(store, key.team)) break;
    }
    const { dropErrorJson } = landingBranchRow(store, key);
    if (dropErrorJson === null) return;
    const error: { kind: ErrorKind; message: string; hint?: string } = JSON.parse(dropErrorJson);
    throw new LmctlError(error.kind, error.message, { hint: error.hint });
  } finally {
    ask(null);
  }
}
