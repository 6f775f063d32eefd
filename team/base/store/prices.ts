/** What pricing a turn needs: list prices that were looked up, and what earlier turns cost. */
import type { Usage } from "../../../providers/contract.ts";
import { localDay } from "../../time.ts";
import type { Store } from "./store.ts";

export interface ModelKey {
  provider: string;
  model: string;
}

/** A model's list price, if it was looked up today. */
export function listPriceJson(store: Store, { provider, model }: ModelKey): string | undefined {
  const sql = "SELECT json FROM list_prices WHERE provider = ? AND model = ? AND day = ?";
  return store.get<{ json: string }>(sql, provider, model, localDay(Date.now()))?.json;
}

export function saveListPriceJson(store: Store, { provider, model }: ModelKey, json: string): void {
  const sql = "REPLACE INTO list_prices VALUES (?, ?, ?, ?)";
  store.run(sql, provider, model, localDay(Date.now()), json);
}

/** The sums of a model's recent turns for which the provider gave both tokens and a cost. */
export function reportedUsage(store: Store, { provider, model }: ModelKey): Usage {
  return store.get(
    `SELECT total(input_tokens) AS inputTokens, total(output_tokens) AS outputTokens,
       total(cache_read_tokens) AS cacheReadTokens, total(cache_write_tokens) AS cacheWriteTokens,
       total(cost_usd) AS costUsd
     FROM (SELECT id FROM turns WHERE provider = ? AND model = ? ORDER BY id DESC LIMIT 50)
       JOIN turns USING (id)
     WHERE NOT cost_estimated AND cost_usd > 0 AND input_tokens > 0`,
    ...[provider, model],
  ) ?? {};
}

/** Records where a turn's estimate came from, and whether a subscription or a key paid for it. */
export function recordPricing(
  store: Store,
  turnId: number,
  { pricedBy, paidBy }: { pricedBy?: string; paidBy?: string },
): void {
  store.run("UPDATE turns SET priced_by = ?, paid_by = ? WHERE id = ?", pricedBy, paidBy, turnId);
}
