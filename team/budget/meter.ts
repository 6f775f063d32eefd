import type { Usage } from "../../providers/contract.ts";
import type { Claim } from "../claim/mod.ts";
import type { Payer } from "../runtime/mod.ts";
import { chargeDollars, recordUsage, type TurnUsage } from "../store/mod.ts";
import type { Prepared } from "../turn/mod.ts";
import { callCaps, dailyCaps, type DollarCap } from "./caps.ts";

/** Counts what one turn uses, and charges it to the turn's budgets as it grows. */
export class Meter {
  model?: string;
  readonly #claim: Claim;
  readonly #payer: Payer;
  readonly #budgets: readonly number[];
  #reported: Usage = {};
  #estimatedUsd?: number;
  #chargedUsd = 0;
  #unsaved = false;

  constructor({ claim, payer }: Prepared, budgets: readonly number[]) {
    this.#claim = claim;
    this.#payer = payer;
    this.#budgets = budgets;
  }

  /** The dollar caps that bind the turn, with what was charged to them so far. */
  caps(): DollarCap[] {
    const { runtime } = this.#claim.caller;
    return [...callCaps(runtime.store, this.#budgets), ...dailyCaps(runtime, this.#payer)];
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
    const priced = this.model ?? this.#claim.member.line.model;
    const estimate = priced === undefined ? undefined : estimateCost(priced, this.#reported);
    if (estimate !== this.#estimatedUsd) this.#unsaved = true;
    this.#estimatedUsd = estimate;
  }

  /** Writes the usage so far. If the store fails, a later call makes up for it. */
  save(): void {
    if (!this.#unsaved) return;
    const { caller, turnId } = this.#claim;
    const { store } = caller.runtime;
    const costUsd = this.usage.costUsd ?? 0;
    const failed = store.attempt(() => {
      recordUsage(store, turnId, { ...this.usage, model: this.model });
      const payers = { memberId: this.#payer.id, budgets: this.#budgets };
      chargeDollars(store, costUsd - this.#chargedUsd, payers);
    });
    if (failed) return;
    this.#chargedUsd = costUsd;
    this.#unsaved = false;
  }
}
