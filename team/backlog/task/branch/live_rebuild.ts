/** Rebuilds while a run is going, for a drop that another process asks for, or for a revision. */
import { commitNamed, scratchCommit } from "../../../base/git/mod.ts";
import {
  ACTIVE_STATES,
  type BranchKey,
  taskById,
  type TaskRow,
  tasksOfTeam,
  tasksToDrop,
  updateTask,
} from "../../../base/store/mod.ts";
import { asError } from "../../../error.ts";
import { isActive, stopTasks } from "../../../talk/member/mod.ts";
import { sleep } from "../../../time.ts";
import type { Entrant, Outcome } from "../../queue/mod.ts";
import type { OpenTask } from "../work/open_task.ts";
import type { TaskRun } from "../run/task_run.ts";
import { branchesOf, leavingOf, recordDropError, refuseStillLanded } from "./drop_landed.ts";
import { isRevision, lacksNeededWork } from "./fates.ts";
import { lockRebuilds, rebuildBranch, type RebuildRequest } from "./rebuild.ts";
import { hasCommit, leaveOutTaken } from "./revision.ts";

const POLL_MS = 250;

/**
 * Lands a revision in the place of its old commit, and gives what came of that. For work that has no
 * commit on the branch to replace, it gives what is to join the queue.
 */
export async function replaceCommit(
  { run, task: { id }, branch: { checkout, name }, workspace }: OpenTask,
  entrant: Entrant,
): Promise<Outcome | Entrant> {
  const { store, team } = run;
  const before = taskById(store, id);
  if (!isRevision(before)) return entrant;
  const revision = { taskId: id, entrant };
  const outcome = before.taken
    ? undefined
    : await rebuildInRun(run, { team, checkout, name }, { revision });
  // The person may have taken the old commit while its agent was at work.
  const base = outcome ? undefined : await leaveOutTaken(taskById(store, id), workspace);
  if (base === undefined) return outcome ?? entrant;
  const commit = await scratchCommit(checkout, entrant.candidate.tree, [base]);
  return { ...entrant, candidate: { ...entrant.candidate, base, commit } };
}

/** The run's own queue lands nothing meanwhile. The base stays the one that the run began on. */
export async function rebuildInRun(
  run: TaskRun,
  key: BranchKey,
  request: Omit<RebuildRequest, "movesToBase">,
): Promise<Outcome | undefined> {
  const { store, team, caller } = run;
  // A branch that is still being opened has the lock.
  const branch = (await run.branches()).find(({ checkout, name }) =>
    checkout === key.checkout && name === key.name
  );
  using _lock = await lockRebuilds(team, request.revision?.entrant.signal ?? caller.signal);
  using _held = await branch?.queue.hold();
  await waitForLandings(run, key);
  const landed = tasksOfTeam(store, team, ["landed"]);
  const outcome = await rebuildBranch(run, key, { ...request, movesToBase: () => false });
  for (const { id } of landed) if (taskById(store, id).state !== "landed") run.announce(id);
  const lacking = tasksOfTeam(store, team, ACTIVE_STATES)
    .filter((task) => task.id !== request.revision?.taskId && lacksNeededWork(store, task));
  await stopTasks(caller, lacking);
  return outcome;
}

/** Until a task's row says that it has landed, its commit would be kept unchecked, as the person's. */
async function waitForLandings({ store, team, caller }: TaskRun, key: BranchKey): Promise<void> {
  const tip = await commitNamed(key.checkout, `refs/heads/${key.name}`);
  for (const { id, landingCommit } of tasksOfTeam(store, team, ACTIVE_STATES)) {
    if (!tip || !await hasCommit(key.checkout, tip, landingCommit)) continue;
    const isLanding = (task: TaskRow): boolean =>
      isActive(task) && task.landingCommit === landingCommit;
    while (isLanding(taskById(store, id))) await sleep(POLL_MS / 10, caller.signal);
  }
}

/** Drops the landed tasks that a run is asked to, at once and then until this is disposed of. */
export async function serveDrops(run: TaskRun): Promise<AsyncDisposable> {
  const stop = new AbortController();
  await dropAsked(run);
  const serving = (async (): Promise<void> => {
    while (await sleep(POLL_MS, stop.signal).then(() => true, () => false)) await dropAsked(run);
  })().catch((thrown) => void (run.fault ??= asError(thrown)));
  return {
    [Symbol.asyncDispose](): Promise<void> {
      stop.abort();
      return serving;
    },
  };
}

async function dropAsked(run: TaskRun): Promise<void> {
  const { store, team, caller: { signal } } = run;
  const asked = tasksToDrop(store, team).map((id) => taskById(store, id));
  for (const { key, tasks } of signal.aborted ? [] : branchesOf(asked)) {
    const reasons = new Map(tasks.map(({ id, dropRequest }) => [id, dropRequest || null]));
    const error = await rebuildInRun(run, key, { leaving: leavingOf(reasons) })
      .then(() => refuseStillLanded(store, tasks)).catch(asError);
    // Whoever asked does it themselves once the run has gone.
    if (signal.aborted) return;
    store.transaction(() => {
      if (error) recordDropError(store, key, error);
      for (const { id } of tasks) updateTask(store, id, { dropRequest: null });
    });
  }
}
