/** Whether a task's revision is a round of its pull request's, and what is left of one that is over. */
import {
  moveComments,
  pullRequestOf,
  type PullRequestRound,
  type Store,
  taskById,
  updatePullRequest,
  updateTask,
} from "../../../base/store/mod.ts";

/**
 * Gives the round that a task is on, if its pull request asked for that. One that has passed counts
 * for the pull request only once the task has landed again, and so it is brought in here.
 */
export function settleRound(store: Store, taskId: number): PullRequestRound | undefined {
  if (!pullRequestOf(store, taskId)?.round) return undefined;
  return store.transaction(() => {
    const { round, replies = [] } = pullRequestOf(store, taskId) ?? {};
    const { state, roundsBefore } = taskById(store, taskId);
    const isOver = state === "landed" || roundsBefore >= (round?.passed?.revision ?? Infinity);
    if (!round || !isOver) return round;
    if (!round.passed) return void forgetRound(store, taskId);
    const { reply, ...change } = round.passed;
    const all = reply ? [...replies, reply] : replies;
    updatePullRequest(store, taskId, { ...change, round: undefined, replies: all });
    moveComments(store, taskId, { from: "given", to: "answered" });
  });
}

/** Forgets a round that was given up. The comments that it was for are then the person's to see to. */
export function forgetRound(store: Store, taskId: number): void {
  store.transaction(() => {
    const { round } = pullRequestOf(store, taskId) ?? {};
    if (!round) return;
    updateTask(store, taskId, { message: round.message, verdictJson: round.verdictJson });
    updatePullRequest(store, taskId, { round: undefined });
    moveComments(store, taskId, { from: "given", to: "shown" });
  });
}
