import type { Usage } from "../../providers/contract.ts";
import { chargeDollars } from "../store/budgets.ts";
import { recordUsage, type TurnUsage } from "../store/turns.ts";
import { callCaps, dailyCaps, type DollarCap, type Payer } from "./budget.ts";
import type { Claim } from "./claim.ts";
import type { Prepared } from "./prepare.ts";

/** Counts what one turn uses, and charges it to the turn's budgets as it grows. */
export class Meter {
  usage: TurnUsage = {};
  model?: string;
  readonly #claim: Claim;
  readonly #payer: Payer;
  readonly #budgets: readonly number[];
  #reported: Usage = {};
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

  /** Takes in a report, and estimates the cost if the provider gave none. */
  async report(usage: Usage, model?: string): Promise<void> {
    this.model = model ?? this.model;
    this.usage = this.#reported = { ...this.#reported, ...usage };
    this.#unsaved = true;
    const priced = this.model ?? this.#claim.member.line.model;
    const { costUsd, inputTokens, outputTokens } = this.#reported;
    if (costUsd !== undefined || !priced || (inputTokens ?? outputTokens) === undefined) return;
    const { estimateCost } = await import("../../providers/catalog.ts");
    const estimate = estimateCost(priced, this.#reported);
    if (estimate !== undefined) {
      this.usage = { ...this.usage, costUsd: estimate, costEstimated: true };
    }
    this.#unsaved = true;
  }

  /** Whether there is anything for `save` to write. */
  get unsaved(): boolean {
    return this.#unsaved;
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
