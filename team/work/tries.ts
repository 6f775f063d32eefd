import type { Claim } from "../turn/claim/mod.ts";
import { LmctlError } from "../error.ts";
import { nextTry, NO_TRIES } from "../base/policy/mod.ts";
import type { Caller } from "../programs/runtime/mod.ts";
import { setMemberSession } from "../base/store/mod.ts";
import { StandIns } from "./stand_ins.ts";
import type { WorkRequest } from "./work_request.ts";

/** What follows a failure. */
export interface NextTry {
  at: number;
  /** Whether the same message goes again. After other failures the caller is asked anew. */
  sameRequest: boolean;
  /** What the work waits for. */
  obstacle: LmctlError;
  /** Set if the work goes on at once in another session. It tells the caller so. */
  notice?: string;
}

/** Decides, once for each failure of some work, whether and how it is tried again. */
export class Tries {
  /** What the last failure came down to, if not to itself: with stand-ins, an earlier one's limit. */
  obstacle?: LmctlError;
  readonly #caller: Caller;
  readonly #work: WorkRequest;
  readonly #standIns: StandIns;
  #history = NO_TRIES;
  #decided?: { next?: NextTry };
  /** Whether a session was replaced. If the new one is full too, the work is too big for any. */
  #startedOver = false;

  constructor(caller: Caller, work: WorkRequest, standIns: StandIns) {
    this.#caller = caller;
    this.#work = work;
    this.#standIns = standIns;
  }

  after(error: LmctlError, claim: Claim): NextTry | undefined {
    this.#decided ??= {
      next: this.#caller.signal.aborted ? undefined : this.#decide(error, claim),
    };
    return this.#decided.next;
  }

  /** Gives the decision on the try that has just ended. */
  take(): NextTry | undefined {
    const decided = this.#decided;
    this.#decided = undefined;
    if (!decided) this.obstacle = undefined;
    return decided?.next;
  }

  #decide(error: LmctlError, { member, kind }: Claim): NextTry | undefined {
    const now = Date.now();
    const atOnce = { at: now, sameRequest: true, obstacle: error };
    this.obstacle = undefined;
    if (this.#standIns.failed(error)) return { ...atOnce, notice: error.message };

    // Nobody can `refresh` a task's or a stand-in's session, so lmctl does.
    const isLost = error.cause === "context_full" || error.kind === "session_not_found";
    if (isLost && (kind === "task" || member.standIn) && !this.#startedOver) {
      const { store } = this.#caller.runtime;
      this.#startedOver = true;
      store.attempt(() => setMemberSession(store, member.standIn?.id ?? member.id));
      return { ...atOnce, notice: `${error.message}; it goes on in a fresh session` };
    }

    const obstacle = this.#standIns.obstacle(error);
    if (obstacle !== error) this.obstacle = obstacle;
    const retry = nextTry(obstacle, this.#history, {
      ...this.#work.retry,
      now,
      jitter: Math.random(),
    });
    if (!retry) return undefined;
    const sameRequest = retry.history.failures === this.#history.failures;
    this.#history = retry.history;
    return { at: retry.at, sameRequest, obstacle };
  }
}
