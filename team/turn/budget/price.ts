/** The price of a turn's tokens, for a provider that gives no cost or whose cost the user overrules. */
import type { ListPrice } from "../../../providers/catalog.ts";
import type { Usage } from "../../../providers/contract.ts";
import { loadProvider } from "../../programs/process/mod.ts";
import type { Rates, Settings } from "../../base/settings/mod.ts";
import {
  listPriceJson,
  type ModelKey,
  reportedUsage,
  saveListPriceJson,
  type Store,
} from "../../base/store/mod.ts";

export interface Price extends Pick<ListPrice, "tiers"> {
  /** `settings`, `list`, `reported`, or `like:` and the model whose list price was taken. */
  source: string;
}

/** The user's own price for a model. `claude-x[1m]` and `vendor/claude-x` also find `claude-x`. */
export function ownPrice({ prices }: Settings, model: string | undefined): Price | undefined {
  const full = model?.toLowerCase() ?? "";
  const plain = full.replace(/\[\w+\]$/, "");
  const rates = prices.get(full) ?? prices.get(plain) ?? prices.get(plain.replace(/.*\//, ""));
  return rates && { source: "settings", tiers: [{ ...rates, above: 0 }] };
}

/** The price that a model's turns get, if the catalog was already asked about it today. */
export function keptPrice(store: Store, key: ModelKey): Price | undefined {
  const json = listPriceJson(store, key);
  return json === undefined ? undefined : priceFrom(store, key, JSON.parse(json));
}

/** Asks the catalog, which is slow to load, and keeps its answer for the day's other turns. */
export async function lookUpPrice(store: Store, key: ModelKey): Promise<Price> {
  const vendors = (await loadProvider(key.provider)).provider.models?.vendors ?? [];
  const listed = (await import("../../../providers/catalog.ts")).listPrice(key.model, vendors);
  store.attempt(() => saveListPriceJson(store, key, JSON.stringify(listed)));
  return priceFrom(store, key, listed);
}

/** What some usage costs at a price, in US dollars. */
export function costAt({ tiers }: Pick<Price, "tiers">, usage: Usage): number {
  const { inputTokens = 0, outputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0 } = usage;
  // A long-context price depends on one request's size, and a turn adds up many requests.
  const size = usage.contextTokens ?? inputTokens;
  const rates: Rates = tiers.findLast(({ above }) => size > above) ?? tiers[0];
  return (Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens) * rates.input +
    cacheReadTokens * rates.cacheRead + cacheWriteTokens * rates.cacheWrite +
    outputTokens * rates.output) / 1e6;
}

/** A borrowed list price is scaled to fit what the provider has said that the model cost. */
function priceFrom(store: Store, key: ModelKey, { tiers, like }: ListPrice): Price {
  if (like === undefined) return { source: "list", tiers };
  const reported = reportedUsage(store, key);
  if (!reported.costUsd) return { source: `like:${like}`, tiers };
  const [base] = tiers;
  const scale = reported.costUsd / costAt({ tiers: [base] }, reported);
  const scaled = {
    above: 0,
    input: base.input * scale,
    output: base.output * scale,
    cacheRead: base.cacheRead * scale,
    cacheWrite: base.cacheWrite * scale,
  };
  return { source: "reported", tiers: [scaled] };
}
