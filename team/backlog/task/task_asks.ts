/**
 * A task that needs a person's answer or approval goes back into the queue. There it shows as
 * `waiting`, holds no slot, and is passed over until that comes, in this run or in a later one.
 */
import type { Store, TaskRow } from "../../base/store/mod.ts";
import { LmctlError } from "../../error.ts";
import type { Ask } from "../../programs/runtime/mod.ts";
import { askAwaitedBy, lateNews, openAsksOfWork } from "../../turn/ask/mod.ts";

/** Whether a session has asked something, and hasn't had the answer. That may be on its way. */
export function lacksAnswer(store: Store, memberId: number): boolean {
  return lateNews(store, memberId).answerIds.length > 0 ||
    openAsksOfWork(store, memberId).some(({ kind }) => kind === "question");
}

/** Throwing this ends a task's work for now. */
export function pause(): LmctlError {
  return new LmctlError("interrupted", "Its task goes on once a person has answered", {
    details: { paused: true },
  });
}

export function isPause(error: LmctlError): boolean {
  return error.details?.paused === true;
}

/** The question or approval that keeps a queued task from going on, if there is one. */
export function openAskOf(store: Store, { state, memberId }: TaskRow): Ask | undefined {
  return state === "queued" && memberId !== null ? openAsksOfWork(store, memberId)[0] : undefined;
}

/** What a task waits for a person to answer: in the queue, or with `--ask` in the midst of its turn. */
export function awaitedAskOf(store: Store, task: TaskRow): Ask | undefined {
  const { state, memberId } = task;
  if (state !== "running" || memberId === null) return openAskOf(store, task);
  return askAwaitedBy(store, memberId);
}
