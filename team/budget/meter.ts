import type { Usage } from "../../providers/contract.ts";
import { LmctlError } from "../error.ts";
import { type RunningTurn, Runtime } from "../runtime/mod.ts";
import { chargeDollars, recordUsage, type TurnUsage } from "../store/mod.ts";
import { callCaps, capError, dailyCaps, type DollarCap } from "./caps.ts";

/** A turn that passes a cap with its last request still gets this long to hand in its reply. */
const OVER_CAP_GRACE_MS = 1000;

type MeteredTurn = Pick<RunningTurn, "id" | "payer" | "budgets">;

/** Counts what one turn uses, and charges it to the turn's budgets as it grows. */
export class Meter {
  /** The model that the provider said it ran. */
  model?: string;
  readonly #runtime: Runtime;
  readonly #turn: MeteredTurn;
  readonly #requestedModel?: string;
  #reported: Usage = {};
  #estimatedUsd?: number;
  #chargedUsd = 0;
  #unsaved = false;
  #overCap?: { error: LmctlError; since: number };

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
    if (this.#overCap) return;
    await this.estimate();
    if (!this.usage.costUsd) return;
    this.save();
    const error = capError(this.#caps());
    if (error) this.#overCap = { error, since: Date.now() };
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

  /** What was reported, with the latest estimate if the provider gave no cost. */
  get usage(): TurnUsage {
    const costUsd = this.#estimatedUsd;
    if (this.#reported.costUsd !== undefined || costUsd === undefined) return this.#reported;
    return { ...this.#reported, costUsd, costEstimated: true };
  }

  report(usage: Usage, model?: string): void {
    this.model = model ?? this.model;
    this.#reported = { ...this.#reported, ...usage };
    this.#unsaved = true;
  }

  /** Prices what was reported, unless the provider did. The first call loads the slow catalog. */
  async estimate(): Promise<void> {
    if (this.#reported.costUsd !== undefined) return;
    const { estimateCost } = await import("../../providers/catalog.ts");
    const priced = this.model ?? this.#requestedModel;
    const estimate = priced === undefined ? undefined : estimateCost(priced, this.#reported);
    if (estimate !== this.#estimatedUsd) this.#unsaved = true;
    this.#estimatedUsd = estimate;
  }

  /** Writes the usage so far. If the store fails, a later call makes up for it. */
  save(): void {
    if (!this.#unsaved) return;
    const { id, payer, budgets } = this.#turn;
    const { store } = this.#runtime;
    const costUsd = this.usage.costUsd ?? 0;
    const failed = store.attempt(() => {
      recordUsage(store, id, { ...this.usage, model: this.model });
      chargeDollars(store, costUsd - this.#chargedUsd, { memberId: payer.id, budgets });
    });
    if (failed) return;
    this.#chargedUsd = costUsd;
    this.#unsaved = false;
  }

  #caps(): DollarCap[] {
    const { payer, budgets } = this.#turn;
    return [...callCaps(this.#runtime.store, budgets), ...dailyCaps(this.#runtime, payer)];
  }
}
