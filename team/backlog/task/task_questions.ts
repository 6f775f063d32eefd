/**
 * A task whose turn ends with a question open isn't judged. It goes back into the queue, where it
 * shows as `waiting` and is passed over until the answer comes, in this run or in a later one.
 */
import { lateNews, openQuestions } from "../../turn/ask/mod.ts";
import { LmctlError } from "../../error.ts";
import type { Ask } from "../../programs/runtime/mod.ts";
import { Store, type TaskRow } from "../../base/store/mod.ts";

/** Ends a task's work for now, if its session lacks an answer. That may be on its way already. */
export function pauseForAnswer(store: Store, memberId: number): void {
  const isOwed = lateNews(store, memberId).answerIds.length > 0;
  if (!isOwed && openQuestions(store, memberId).length === 0) return;
  throw new LmctlError("interrupted", "Its task goes on once its question is answered", {
    details: { paused: true },
  });
}

export function isPause(error: LmctlError): boolean {
  return error.details?.paused === true;
}

/** The question that keeps a queued task from going on, if there is one. */
export function questionOf(store: Store, { state, memberId }: TaskRow): Ask | undefined {
  return state === "queued" && memberId !== null ? openQuestions(store, memberId)[0] : undefined;
}
