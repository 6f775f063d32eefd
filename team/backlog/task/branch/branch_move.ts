/**
 * The one move with which a rebuild ends. What it means for each task is stored before the branch
 * moves, so whoever next finds the branch moved can bring the rows up to date, after any crash.
 */
import { commitNamed, existingCommits, isAncestor, moveBranch } from "../../../base/git/mod.ts";
import {
  type BranchKey,
  type BranchRow,
  landingBranchRow,
  type Store,
  taskById,
  updateLandingBranch,
  updateTask,
} from "../../../base/store/mod.ts";
import { updateBlocked } from "../task_order.ts";
import { type Landing, offBranch, rewritten } from "./fates.ts";

/** Why a task's commit leaves the branch, as the state that the task is then in. */
export interface Leaving {
  state: "dropped" | "queued" | "unchanged" | "taken";
  reason: string | null;
}

/** A task's commit on the new branch, or its old one if it has left. */
export interface TaskMove extends Landing {
  taskId: number;
  leaving?: Leaving;
}

export interface BranchMove {
  from?: string;
  to: string;
  /** The commit of the base that it is now built on, if that has changed. */
  builtOn?: string;
  tasks: TaskMove[];
}

/** It gives false, and changes nothing, if something else has moved the branch meanwhile. */
export async function makeMove(store: Store, key: BranchKey, move: BranchMove): Promise<boolean> {
  const { checkout, name } = key;
  const { from, to } = move;
  const moveJson = JSON.stringify(move);
  updateLandingBranch(store, key, { moveJson });
  try {
    if (from !== to) await moveBranch(checkout, name, { from, to });
  } catch (thrown) {
    const tip = await commitNamed(checkout, `refs/heads/${name}`);
    if (tip !== to) endMove(store, { ...key, moveJson }, { hasMoved: false });
    if (tip === from) throw thrown;
    if (tip !== to) return false;
  }
  endMove(store, { ...key, moveJson }, { hasMoved: true });
  return true;
}

/** Ends a move that is still on record, unless it may yet be made. It gives whether it did. */
export async function recordEarlierMove(
  store: Store,
  branch: BranchRow,
  tip?: string,
): Promise<boolean> {
  const { checkout, moveJson } = branch;
  if (moveJson === null) return false;
  const { from, to }: BranchMove = JSON.parse(moveJson);
  if (tip === from && tip !== to) return false;
  const exists = await existingCommits(checkout, [to, from ?? to]);
  const has = async (commit?: string): Promise<boolean> =>
    !!tip && !!commit && exists.has(commit) && await isAncestor(checkout, commit, tip);
  endMove(store, branch, { hasMoved: tip === to || (await has(to) && !await has(from)) });
  return true;
}

function endMove(
  store: Store,
  branch: BranchKey & Pick<BranchRow, "moveJson">,
  { hasMoved }: { hasMoved: boolean },
): void {
  store.transaction(() => {
    const { moveJson } = landingBranchRow(store, branch);
    if (moveJson === null || moveJson !== branch.moveJson) return;
    updateLandingBranch(store, branch, { moveJson: null });
    if (!hasMoved) return;
    const { builtOn, tasks }: BranchMove = JSON.parse(moveJson);
    if (builtOn) updateLandingBranch(store, branch, { builtOn });
    for (const move of tasks) moveTask(store, move, builtOn);
    updateBlocked(store, branch.team);
  });
}

function moveTask(store: Store, move: TaskMove, builtOn?: string): void {
  const task = taskById(store, move.taskId);
  if (!move.leaving) return updateTask(store, task.id, rewritten(task, move));
  const { state, reason } = move.leaving;
  if (state === "taken") {
    return updateTask(store, task.id, { taken: 1, takenIn: task.takenIn ?? builtOn ?? null });
  }
  // A revision goes on, and lands as any other work does.
  if (task.state !== "landed" || task.taken) return;
  const ended = {
    endedAt: state === "queued" ? null : Date.now(),
    accepted: Number(state === "unchanged"),
  };
  updateTask(store, task.id, { ...offBranch(task, move), ...ended, state, reason });
}
