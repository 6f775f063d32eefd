import type { Claim } from "../claim/mod.ts";
import { asError, LmctlError } from "../error.ts";
import type { Grant, TurnEnd } from "../policy/mod.ts";
import {
  type Caller,
  type FlowOp,
  type Payer,
  type RunningTurn,
  Runtime,
  type TimeLimits,
  type Watcher,
} from "../runtime/mod.ts";
import {
  addEvents,
  EVENTS_KEPT,
  markUnawaited,
  type MemberRef,
  type TurnEvent,
} from "../store/mod.ts";
import { excerpt } from "../words.ts";

/** What a turn may do and spend, and who hears of it. */
export interface TurnTerms extends TimeLimits, Pick<RunningTurn, "grant" | "payer" | "op"> {
  hops: number;
  budgets: readonly number[];
  watch?: Watcher;
}

const EVENT_CHARS = 2000;

/** A turn while it runs: its events, the calls that its member makes, and the means to stop it. */
export class ActiveTurn implements RunningTurn {
  readonly id: number;
  readonly member: MemberRef;
  readonly parent?: RunningTurn;
  readonly startedAt: number = Date.now();
  readonly grant: Grant;
  readonly payer: Payer;
  readonly limits: TimeLimits;
  readonly hops: number;
  readonly budgets: readonly number[];
  readonly op?: FlowOp;
  readonly watch: Watcher;
  readonly claim: Claim;
  readonly runtime: Runtime;
  /** Aborts, with the reason, when the turn is stopped. */
  readonly signal: AbortSignal;
  /** The member, as the sender of the calls that it makes in this turn. */
  readonly asCaller: Caller;
  /** Blanks the provider's secrets out of a text that is to be stored. */
  redact: (text: string) => string = (text) => text;
  ended = false;
  /** Whether `lmctl stop` asked for the turn's end. */
  stopRequested = false;
  /** When the provider last gave a sign of life. */
  heardAt: number = Date.now();
  /** How many of its calls the member is waiting for. */
  calls = 0;
  readonly #stop = new AbortController();
  readonly #cancelCalls = new AbortController();
  readonly #unawait = (): unknown =>
    this.runtime.store.attempt(() => markUnawaited(this.runtime.store, this.id));
  #events: TurnEvent[] = [];

  constructor(claim: Claim, terms: TurnTerms) {
    const { runtime, turn: parent, signal } = claim.caller;
    const { timeoutMs, idleTimeoutMs = parent?.limits.idleTimeoutMs } = terms;
    this.id = claim.turnId;
    this.member = claim.member;
    this.parent = parent;
    this.grant = terms.grant;
    this.payer = terms.payer;
    this.limits = { timeoutMs, idleTimeoutMs };
    this.hops = terms.hops;
    this.budgets = terms.budgets;
    this.op = terms.op;
    this.watch = (turn, activity) => {
      terms.watch?.(turn, activity);
      parent?.watch(turn, activity);
    };
    this.claim = claim;
    this.runtime = runtime;
    this.signal = AbortSignal.any([signal, this.#stop.signal]);
    const callsEnd = AbortSignal.any([signal, this.#cancelCalls.signal]);
    const cwd = terms.grant.dir;
    this.asCaller = { ...claim.caller, cwd, signal: callsEnd, turn: this, onBehalfOf: undefined };

    if (claim.gone?.aborted) this.#unawait();
    claim.gone?.addEventListener("abort", this.#unawait);
    runtime.turns.add(this);
    this.watch(this, { type: "start" });
  }

  get cutOffBy(): TurnEnd["cutOffBy"] {
    if (this.stopRequested) return "stop";
    return this.claim.caller.signal.aborted ? "shutdown" : undefined;
  }

  /** Ends the turn for a reason. The calls that it made go on, as they are paid for. */
  stop(reason?: LmctlError): void {
    this.#stop.abort(reason);
  }

  /** Ends the turn for a reason, and every turn below it. */
  interrupt(reason: LmctlError): void {
    this.stop(reason);
    const because = `its caller, ${this.member.alias}, was stopped`;
    this.#cancelCalls.abort(new LmctlError("interrupted", `Interrupted: ${because}`));
  }

  /** Gives what `work` gives, or throws as soon as the turn is stopped, even if `work` goes on. */
  async unlessStopped<T>(work: () => Promise<T>): Promise<T> {
    this.signal.throwIfAborted();
    const stopped = Promise.withResolvers<never>();
    const stop = (): void => stopped.reject(this.signal.reason);
    this.signal.addEventListener("abort", stop);
    try {
      return await Promise.race([work(), stopped.promise]);
    } finally {
      this.signal.removeEventListener("abort", stop);
    }
  }

  /** Waits for a call that the member made. That time doesn't count as silence. */
  async awaitCall<T>(call: Promise<T>): Promise<T> {
    this.calls++;
    try {
      return await this.runtime.track(call);
    } finally {
      this.calls--;
      this.heardAt = Date.now();
    }
  }

  /** Tells the watchers of an event, and keeps it for `saveEvents`. */
  note(type: TurnEvent["type"], text: string): void {
    const event = { at: Date.now(), type, text: excerpt(this.redact(text), EVENT_CHARS) };
    if (this.#events.push(event) > EVENTS_KEPT) this.#events.shift();
    this.watch(this, event);
  }

  /** Reports a failure that is no reason to fail the turn. */
  readonly warn = (thrown: unknown): void => this.note("notice", asError(thrown).explanation);

  /** Writes the events since the last call. If the store fails, they wait for the next. */
  saveEvents(): void {
    const { store } = this.runtime;
    if (this.#events.length === 0) return;
    if (!store.attempt(() => addEvents(store, this.id, this.#events))) this.#events = [];
  }

  [Symbol.dispose](): void {
    this.ended = true;
    this.claim.gone?.removeEventListener("abort", this.#unawait);
    this.runtime.turns.delete(this);
    this.watch(this, { type: "end" });
  }
}
