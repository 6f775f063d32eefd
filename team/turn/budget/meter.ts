import type { Usage } from "../../../providers/contract.ts";
import type { LmctlError } from "../../error.ts";
import type { RunningTurn, Runtime } from "../../programs/runtime/mod.ts";
import {
  chargeDollars,
  recordPricing,
  recordUsage,
  setIdle,
  setMeterSession,
  type TurnUsage,
  waitsForTurnOrPerson,
} from "../../base/store/mod.ts";
import { capError, capsOver, type DollarCap } from "./caps.ts";
import { costAt, keptPrice, lookUpPrice, ownPrice, type Price } from "./price.ts";

/** A turn that passes a cap with its last request still gets this long to hand in its reply. */
const OVER_CAP_GRACE_MS = 1000;
/**
 * A call that lasts this long with no turn and no person behind it, such as a wait for queued mail,
 * may need any other turn to start. So its turn then holds none back.
 */
const IDLE_MS = 5000;

interface MeteredTurn extends Pick<RunningTurn, "id" | "payer" | "budgets"> {
  readonly grant: { provider: string };
  /** How many of its calls the member is waiting for. */
  readonly calls: number;
}

/** Counts what one turn uses, and charges it to the turn's budgets as it grows. */
export class Meter {
  /** The model that the provider said it ran. */
  model?: string;
  readonly #runtime: Runtime;
  readonly #turn: MeteredTurn;
  readonly #requestedModel?: string;
  #reported: Usage = {};
  #listed?: { model: string; price: Price };
  #chargedUsd = 0;
  #unsaved = false;
  #overCap?: { error: LmctlError; since: number };
  #idleSince?: number;
  #savedAsIdle = false;
  #unsavedSessionId?: string;

  constructor(runtime: Runtime, turn: MeteredTurn, requestedModel?: string) {
    this.#runtime = runtime;
    this.#turn = turn;
    this.#requestedModel = requestedModel;
  }

  /** What is left of the tightest dollar cap, if any binds the turn. */
  dollarsLeft(): number | undefined {
    const left = this.#caps().map((cap) => cap.maxUsd - cap.spentUsd);
    return left.length > 0 ? Math.min(...left) : undefined;
  }

  /** Charges what was reported at once, and notes if that passes a cap. */
  async checkCaps(): Promise<void> {
    if (this.#overCap || this.#caps().length === 0) return;
    await this.estimate();
    const error = this.usage.costUsd ? this.capReached() : undefined;
    if (error) this.#overCap = { error, since: Date.now() };
  }

  /** The error for a cap that is reached, with its sum as of now. */
  capReached(): LmctlError | undefined {
    this.#runtime.store.briefly(() => this.save());
    // What the store didn't take just now is spent all the same.
    const uncharged = (this.usage.costUsd ?? 0) - this.#chargedUsd;
    return capError(this.#caps().map((cap) => ({ ...cap, spentUsd: cap.spentUsd + uncharged })));
  }

  /** The error for the cap that the turn has passed, once it has been over it for `graceMs`. */
  capPassed(graceMs: number = OVER_CAP_GRACE_MS): LmctlError | undefined {
    const over = this.#overCap;
    return over && Date.now() - over.since >= graceMs ? over.error : undefined;
  }

  /** The reply is in and paid for, so no cap is to stop the turn any more. */
  replyArrived(): void {
    this.#overCap = undefined;
  }

  /** What was reported, with an estimated cost where there is one. */
  get usage(): TurnUsage {
    const price = this.#price();
    if (!price) return this.#reported;
    return { ...this.#reported, costUsd: costAt(price, this.#reported), costEstimated: true };
  }

  /** Where an estimated cost came from, and whether a subscription or a key paid. */
  get pricing(): { pricedBy?: string; paidBy?: string } {
    return { pricedBy: this.#price()?.source, paidBy: this.#reported.paidBy };
  }

  report(usage: Usage, model?: string): void {
    this.model = model ?? this.model;
    this.#reported = { ...this.#reported, ...usage };
    this.#unsaved = true;
  }

  /** If this lmctl dies, that session's log tells what the turn went on to use. */
  runsIn(sessionId: string): void {
    this.#unsavedSessionId = sessionId;
    this.#runtime.store.briefly(() => this.#saveSession());
  }

  /** Finds the model's price, if the turn has tokens and no cost. */
  async estimate(): Promise<void> {
    const model = this.model ?? this.#requestedModel ?? "";
    if (!this.#hasTokens() || this.#reported.costUsd !== undefined) return;
    if (this.#listed?.model === model || this.#ownPrice()) return;
    const { store } = this.#runtime;
    const key = { provider: this.#turn.grant.provider, model };
    this.#listed = { model, price: keptPrice(store, key) ?? await lookUpPrice(store, key) };
    this.#unsaved = true;
  }

  /** Writes the usage so far. If the store fails, a later call makes up for it. */
  save(): void {
    this.#saveIdle();
    this.#saveSession();
    if (!this.#unsaved) return;
    const { id, payer, budgets } = this.#turn;
    const { store } = this.#runtime;
    const { usage } = this;
    const costUsd = usage.costUsd ?? 0;
    const failed = store.attempt(() => {
      recordUsage(store, id, { ...usage, model: this.model });
      recordPricing(store, id, this.pricing);
      chargeDollars(store, costUsd - this.#chargedUsd, { memberId: payer.id, budgets });
    });
    if (failed) return;
    this.#chargedUsd = costUsd;
    this.#unsaved = false;
  }

  #saveIdle(): void {
    const [{ store }, { id, calls }] = [this.#runtime, this.#turn];
    const mayBeIdle = calls > 0 && !waitsForTurnOrPerson(store, id);
    this.#idleSince = mayBeIdle ? this.#idleSince ?? Date.now() : undefined;
    const isIdle = Date.now() - (this.#idleSince ?? Infinity) >= IDLE_MS;
    if (isIdle === this.#savedAsIdle) return;
    if (!store.attempt(() => setIdle(store, id, isIdle))) this.#savedAsIdle = isIdle;
  }

  #saveSession(): void {
    const [{ store }, sessionId] = [this.#runtime, this.#unsavedSessionId];
    if (sessionId === undefined) return;
    const failure = store.attempt(() => setMeterSession(store, this.#turn.id, sessionId));
    if (!failure) this.#unsavedSessionId = undefined;
  }

  /** The user's price comes before the provider's own figure, and that before any other price. */
  #price(): Price | undefined {
    if (!this.#hasTokens()) return undefined;
    return this.#ownPrice() ??
      (this.#reported.costUsd === undefined ? this.#listed?.price : undefined);
  }

  #ownPrice(): Price | undefined {
    const { settings } = this.#runtime;
    return ownPrice(settings, this.model) ?? ownPrice(settings, this.#requestedModel);
  }

  #hasTokens(): boolean {
    return (this.#reported.inputTokens ?? this.#reported.outputTokens) !== undefined;
  }

  #caps(): DollarCap[] {
    return capsOver(this.#runtime, this.#turn);
  }
}
