import { unlessAborted } from "../time.ts";
import type { Claim } from "./claim/mod.ts";
import { asError, LmctlError } from "../error.ts";
import type { Grant, TurnEnd } from "../base/policy/mod.ts";
import {
  type Caller,
  type FlowOp,
  type Payer,
  type RunningTurn,
  Runtime,
  type StoredActivity,
  type TimeLimits,
  type Watcher,
} from "../programs/runtime/mod.ts";
import {
  addEvents,
  EVENTS_KEPT,
  markUnawaited,
  type MemberRef,
  saveDraft,
  type TurnEvent,
} from "../base/store/mod.ts";
import { excerpt } from "../words.ts";
import type { MemberSandbox } from "./sandbox/mod.ts";

/** What a turn may do and spend, and who hears of it. */
export interface TurnTerms extends TimeLimits, Pick<RunningTurn, "grant" | "payer" | "op"> {
  hops: number;
  budgets: readonly number[];
  watch?: Watcher;
}

const EVENT_CHARS = 2000;
const DRAFT_CHARS = 4000;
const DENIALS_KEPT = 50;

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
  redactMessage: (text: string) => string = (text) => text;
  /** Where its commands run, unless it is at `full` or the sandbox is turned off. */
  sandbox?: MemberSandbox;
  /** Whether its CLI's own shell tool runs commands there. */
  hasConfinedShell = false;
  ended = false;
  /** Whether `lmctl stop` asked for the turn's end. */
  stopRequested = false;
  /** When the provider last gave a sign of life. */
  lastSignAt: number = Date.now();
  /** How many of its calls the member is waiting for. */
  calls = 0;
  /** The calls that were denied. */
  readonly denied: string[] = [];
  readonly unreadAnswers: number[] = [];
  readonly calleeExits: Promise<void>[] = [];
  readonly #stop = new AbortController();
  readonly #cancelCalls = new AbortController();
  readonly #unawait = (): unknown =>
    this.runtime.store.attempt(() => markUnawaited(this.runtime.store, this.id));
  #events: TurnEvent[] = [];
  #lastText?: string;
  #draft = "";
  #savedDraft = "";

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
    return await unlessAborted(work(), this.signal);
  }

  /** Waits for a call that the member made. That time doesn't count as silence. */
  async awaitCall<T>(call: Promise<T>): Promise<T> {
    this.calls++;
    try {
      return await this.runtime.track(call);
    } finally {
      this.calls--;
      this.lastSignAt = Date.now();
    }
  }

  /** Tells the watchers of an activity, and keeps it for `saveEvents`. */
  report(activity: StoredActivity): void {
    const whole = this.redact(activity.text);
    const text = activity.type === "tool_result"
      ? endOf(whole, EVENT_CHARS)
      : excerpt(whole, EVENT_CHARS);
    if (this.#events.push({ ...activity, text, at: Date.now() }) > EVENTS_KEPT) {
      this.#events.shift();
    }
    if (activity.type === "text") this.#lastText = activity.text;
    if (activity.type === "text" || activity.type === "tool") this.#draft = "";
    this.watch(this, { ...activity, text });
  }

  note(type: "text" | "tool" | "denied" | "retry" | "notice" | "steered", text: string): void {
    this.report({ type, text });
  }

  noteDenied(call: string): void {
    this.note("denied", call);
    if (this.denied.length < DENIALS_KEPT) this.denied.push(this.redact(call));
  }

  /** Keeps a reply that late steering replaces, unless it already came as the last `text`. */
  noteReplacedReply(reply: string): void {
    if (reply !== this.#lastText) this.note("text", reply);
  }

  /** Passes on a fragment of what the member is saying. The store gets one write for many. */
  stream(fragment: string): void {
    this.#draft = endOf(this.redact(this.#draft + fragment), DRAFT_CHARS);
    this.watch(this, { type: "delta", text: this.redact(fragment) });
  }

  /** Reports a failure that is no reason to fail the turn. */
  readonly warn = (thrown: unknown): void => this.note("notice", asError(thrown).explanation);

  /** Writes the events since the last call. If the store fails, they wait for the next. */
  saveEvents(): void {
    const { store } = this.runtime;
    if (this.#events.length === 0 && this.#draft === this.#savedDraft) return;
    const failure = store.attempt(() => {
      addEvents(store, this.id, this.#events);
      saveDraft(store, this.id, this.#draft);
    });
    if (!failure) [this.#events, this.#savedDraft] = [[], this.#draft];
  }

  [Symbol.dispose](): void {
    this.ended = true;
    this.claim.gone?.removeEventListener("abort", this.#unawait);
    this.runtime.turns.delete(this);
    this.watch(this, { type: "end" });
  }
}

/** The last `limit` characters of a text at most, with an ellipsis if there was more. */
function endOf(text: string, limit: number): string {
  return text.length <= limit ? text : `…${text.slice(1 - limit).toWellFormed()}`;
}
