/**
 * Models, prices and context windows, from the data that ships inside genai-prices. Nothing here
 * uses the network. The data is slow to load, so import this module dynamically.
 */
import {
  calcPrice,
  findProvider,
  type ModelPrice,
  type PriceCalculation,
} from "npm:@pydantic/genai-prices@0.1.13";
import type { Usage } from "./contract.ts";

/** What the catalog says of one model. Prices are in US dollars for a million tokens. */
export interface ModelDetails {
  name: string;
  vendor: string;
  contextWindow?: number;
  inputPrice?: number;
  outputPrice?: number;
}

/** The ids of a vendor's models. */
export function modelsOf(vendor: string): string[] {
  const ids = findProvider({ providerId: vendor })?.models.map((model) => model.id) ?? [];
  return ids.filter((id) => !isResold(vendor, id));
}

/** Whether a vendor has the model, under any of its spellings. */
export function vendorHas(vendor: string, model: string): boolean {
  if (model.includes("/") && !modelsOf(vendor).includes(model)) return false;
  return !isResold(vendor, model) && entry(model, vendor) !== undefined;
}

/** Whether any vendor has the model, which may be spelled `vendor/model`. */
export function isKnownModel(model: string): boolean {
  return find(model) !== undefined;
}

export function modelDetails(model: string): ModelDetails | undefined {
  const found = find(model);
  return found && {
    name: found.model.name ?? found.model.id,
    vendor: found.provider.name,
    contextWindow: contextWindow(model),
    inputPrice: rate(found.model_price.input_mtok, 0),
    outputPrice: rate(found.model_price.output_mtok, 0),
  };
}

/** In tokens. */
export function contextWindow(model: string): number | undefined {
  return /\[1m\]$/i.test(model) ? 1_000_000 : find(model)?.model.context_window;
}

/** What a turn would cost at list prices, in US dollars, if the model and its tokens are known. */
export function estimateCost(model: string, usage: Usage): number | undefined {
  if (usage.inputTokens === undefined && usage.outputTokens === undefined) return undefined;
  const prices = find(model)?.model_price;
  const { inputTokens = 0, outputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0 } = usage;
  // A long-context price depends on one request's size, and a turn adds up many requests.
  const size = usage.contextTokens ?? inputTokens;
  const input = rate(prices?.input_mtok, size);
  const output = rate(prices?.output_mtok, size);
  if (input === undefined || output === undefined) return undefined;
  return (Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens) * input +
    cacheReadTokens * (rate(prices?.cache_read_mtok, size) ?? input) +
    cacheWriteTokens * (rate(prices?.cache_write_mtok, size) ?? input) +
    outputTokens * output) / 1e6;
}

function find(model: string): PriceCalculation | undefined {
  const [first, ...rest] = model.split("/");
  if (rest.length === 0) return entry(model);
  return entry(rest.join("/"), first) ?? entry(rest[rest.length - 1]);
}

/** A suffix in brackets, as in `claude-opus-5[1m]`, picks a variant of the same model. */
function entry(model: string, providerId?: string): PriceCalculation | undefined {
  return calcPrice({}, model.replace(/\[\w+\]$/, ""), { providerId }) ?? undefined;
}

/** Google's cloud also sells Anthropic's models, which doesn't make them Google's. */
function isResold(vendor: string, model: string): boolean {
  const maker = findProvider({ modelId: model.toLowerCase() });
  const seller = findProvider({ providerId: vendor });
  return seller?.model_match !== undefined && maker !== undefined && maker.id !== seller.id;
}

function rate(price: ModelPrice[string], requestTokens: number): number | undefined {
  if (typeof price !== "object") return price;
  return price.tiers.findLast((tier) => requestTokens > tier.start)?.price ?? price.base;
}
