/** A run may die between moving the branch and recording that. Then only git can tell. */
import { commitNamed, existingCommits } from "../../../base/git/mod.ts";
import {
  type BranchKey,
  landingBranchRow,
  type Store,
  taskById,
  type TaskRow,
  tasksOfTeam,
  updateTask,
} from "../../../base/store/mod.ts";
import { liveTaskRun } from "../../../talk/member/mod.ts";
import { landsOn, NEWLY_LANDED } from "./fates.ts";
import { findWork } from "./find_work.ts";

/** For a task's own run: whether the commit that it was about to land did. If not, it is forgotten. */
export async function settleLanding(store: Store, id: number): Promise<boolean> {
  const task = taskById(store, id);
  if (await hasLanded(store, task)) return true;
  if (task.landingCommit !== null) updateTask(store, id, { landingCommit: null });
  return false;
}

/** Whether that commit is on its branch, or has been taken from there. It throws if git fails. */
async function hasLanded(store: Store, task: TaskRow): Promise<boolean> {
  const { team, checkout, landingBranch: name, landingCommit: commit, earlierCommit } = task;
  if (!checkout || !name || !commit) return false;
  if ((await existingCommits(checkout, [commit])).size === 0) return false;
  const { baseRef } = landingBranchRow(store, { team, checkout, name });
  for (const holder of [`refs/heads/${name}`, baseRef]) {
    const within = await commitNamed(checkout, holder);
    const by = within && (await findWork(checkout, [{ commit }], { within })).get(commit)?.by;
    // The commit that it revises may have all its changes, and more.
    if (by === "commit" || by === "trailer" || (by === "changes" && !earlierCommit)) return true;
  }
  return false;
}

/** Records the landings that a dead run had made. It gives whether there were any. */
export async function finishLandings(store: Store, key: BranchKey): Promise<boolean> {
  let hasFinished = false;
  for (const task of tasksOfTeam(store, key.team)) {
    if (!landsOn(task, key) || task.state === "landed" || !await hasLanded(store, task)) continue;
    store.transaction(() => {
      const { state, landingCommit } = taskById(store, task.id);
      const isSame = state === task.state && landingCommit === task.landingCommit;
      if (!isSame || liveTaskRun(store, key.team)) return;
      const cleared = { errorKind: null, reason: null, feedback: null, endedAt: Date.now() };
      updateTask(store, task.id, { ...NEWLY_LANDED, ...cleared, state: "landed" });
      hasFinished = true;
    });
  }
  return hasFinished;
}
