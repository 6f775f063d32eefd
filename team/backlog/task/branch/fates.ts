/**
 * How a task's row changes when its commit comes onto the branch or leaves it. A task that isn't
 * `landed` but once was has an `earlierCommit`. Either that is being revised, and stays on the
 * branch until the new one takes its place, or it has left, and can come back with no turn.
 */
import { setRef } from "../../../base/git/mod.ts";
import {
  type BranchKey,
  type Store,
  taskById,
  type TaskRow,
  type TaskTexts,
  taskTexts,
  type TaskVerdict,
  updateTask,
  verdictOfTask,
  withdrawQuestions,
  withdrawWorkApprovals,
} from "../../../base/store/mod.ts";
import { tasksBefore } from "../task_view.ts";

export type TaskChange = Partial<TaskRow & TaskTexts>;

/** A task's commit, and the one that it is a change to. */
export interface Landing {
  commit: string;
  parent: string;
}

/** What is forgotten of an earlier commit when a new one has landed. */
export const NEWLY_LANDED = {
  earlierCommit: null,
  approvedRound: null,
  taken: 0,
  takenIn: null,
  leftOutFor: null,
} as const;

/** The commit that a task last landed as, wherever that is now. */
export function landedCommitOf(task: TaskRow): string | null {
  return task.state === "landed" ? task.landingCommit : task.earlierCommit;
}

export function isRevision({ state, earlierCommit, approvedRound }: TaskRow): boolean {
  return state !== "landed" && earlierCommit !== null && approvedRound === null;
}

/** Whether a task's commit was on the branch, for the person to take, when lmctl last looked. */
export function isOnOffer(task: TaskRow): boolean {
  return task.state === "landed" || isRevision(task);
}

/** Whether a task has landed on a branch, or is to. */
export function landsOn(task: TaskRow, { checkout, name }: Omit<BranchKey, "team">): boolean {
  return task.checkout === checkout && task.landingBranch === name;
}

/** Whether a task needs one whose commit has left the branch. */
export function lacksNeededWork(store: Store, task: TaskRow): boolean {
  return tasksBefore(store, task)
    .some(({ state, approvedRound, accepted }) =>
      state !== "landed" && approvedRound !== null && !accepted
    );
}

/** Queues a landed task to go on from its commit, with a note that says what to change. */
export function queueRevision(store: Store, id: number, note: string): void {
  const task = taskById(store, id);
  const { state, landingCommit, rounds } = task;
  if (state !== "landed") throw new Error(`task ${id} is ${state}, and so can't be revised`);
  updateTask(store, id, {
    ...{ state: "queued", note, feedback: null, reason: null, endedAt: null, leftOutFor: null },
    ...{ landingCommit: null, earlierCommit: landingCommit, candidate: landingCommit },
    ...{ roundsBefore: rounds, candidateRound: null, dropRequest: null },
    ...keepingVerdict(task, taskTexts(store, id).message),
  });
}

/** A drop is the person's wish, so it is no failure, and leaves nothing that needs them. */
export function recordDrop(store: Store, { id, memberId }: TaskRow, reason: string | null): void {
  const cleared = { errorKind: null, stopped: 0, dropRequest: null, landingCommit: null };
  updateTask(store, id, { ...cleared, state: "dropped", reason, endedAt: Date.now() });
  if (memberId === null) return;
  withdrawWorkApprovals(store, memberId);
  withdrawQuestions(store, memberId);
}

/** The change for a task whose earlier commit counts again, with its own verdict and message. */
export function landedAgain({ earlierCommit, verdictJson }: TaskRow): TaskChange {
  return {
    ...{ state: "landed", landingCommit: earlierCommit, earlierCommit: null, approvedRound: null },
    ...{ errorKind: null, reason: null, feedback: null, endedAt: Date.now(), baseAtLanding: null },
    ...earlierCommit !== null && JSON.parse(verdictJson).asLanded,
  };
}

/** The change that records how a candidate was judged. It keeps what `landedAgain` puts back. */
export function judgedAs(
  { verdictJson }: TaskRow,
  verdict: Partial<TaskVerdict> & { conflicts?: string[] },
): TaskChange {
  const { asLanded } = JSON.parse(verdictJson);
  return { verdictJson: JSON.stringify({ ...verdict, asLanded }) };
}

/** The change for a task whose commit is another now, as after a rebase. */
export function rewritten(task: TaskRow, { commit, parent }: Landing): TaskChange {
  if (task.state === "landed") return { landingCommit: commit, baseCommit: parent };
  const hasBegun = task.candidate !== task.earlierCommit;
  return { earlierCommit: commit, ...!hasBegun && { candidate: commit, baseCommit: parent } };
}

/** The change for a landed task whose commit has left the branch. Call `holdCommit` first. */
export function offBranch(task: TaskRow, { commit, parent }: Landing): TaskChange {
  const { rounds } = task;
  return {
    ...NEWLY_LANDED,
    ...{ landingCommit: null, earlierCommit: commit, feedback: null, dropRequest: null },
    ...{ candidate: commit, baseCommit: parent, branch: refFor(commit) },
    ...{ approvedRound: rounds, candidateRound: rounds, roundsBefore: rounds },
    ...keepingVerdict(task),
  };
}

/** Keeps a commit and those below it from `git gc`. `lmctl prune` leaves these refs alone. */
export function holdCommit(checkout: string, commit: string): Promise<void> {
  return setRef(checkout, refFor(commit), { to: commit });
}

/** A revision's rounds overwrite these, and yet it may never take the landed commit's place. */
function keepingVerdict(task: TaskRow, message?: string | null): TaskChange {
  const verdict = verdictOfTask(task);
  const asLanded: TaskChange = { verdictJson: JSON.stringify(verdict), message };
  return { verdictJson: JSON.stringify({ ...verdict, asLanded }) };
}

function refFor(commit: string): string {
  return `refs/lmctl/landed/${commit.slice(0, 12)}`;
}
