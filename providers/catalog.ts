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

/** What the catalog says of one model. Prices are in US dollars for a million tokens. */
export interface ModelDetails {
  name: string;
  vendor: string;
  contextWindow?: number;
  inputPrice?: number;
  outputPrice?: number;
}

/** Dollars for a million tokens. A later tier is for requests of more than `above` input tokens. */
export interface ListPrice {
  tiers: { above: number; input: number; output: number; cacheRead: number; cacheWrite: number }[];
  /** The model whose price this is, if the catalog has none for the one that was asked for. */
  like?: string;
}

/** Whose prices a model gets when neither its name nor its provider points to a vendor. */
const MAIN_VENDORS = ["anthropic", "openai", "google"];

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

/** The size of a model's context, in tokens. */
export function contextWindow(model: string): number | undefined {
  return /\[1m\]$/i.test(model) ? 1_000_000 : find(model)?.model.context_window;
}

/**
 * A model's list price, or else that of the dearest current model of its family or its vendor.
 * `vendors` are those of its provider, for a name that tells nothing.
 */
export function listPrice(model: string, vendors: readonly string[] = []): ListPrice {
  const own = tiersOf(find(model)?.model_price);
  if (own) return { tiers: own };
  const maker = findProvider({ modelId: model.toLowerCase().replace(/.*\//, "") })?.id;
  const choices = [maker ? [maker] : [], vendors, MAIN_VENDORS];
  for (const choice of choices) {
    const [dearest] = choice.flatMap((vendor) => currentModels(vendor, model))
      .sort((a, b) => b.tiers[0].output - a.tiers[0].output);
    if (dearest) return dearest;
  }
  throw new Error("the catalog has no prices");
}

/** The newest generation of a model's family, such as `claude-opus`, or else of all its vendor's. */
function currentModels(vendor: string, model: string): ListPrice[] {
  const priced = modelsOf(vendor).flatMap((like) => {
    const tiers = tiersOf(entry(like, vendor)?.model_price);
    return tiers?.[0].output ? [{ like, tiers }] : [];
  });
  const words = wordsOf(model);
  const family = priced.filter(({ like }) =>
    wordsOf(like).length > 1 && wordsOf(like).every((word) => words.includes(word))
  );
  const related = family.length > 0 ? family : priced;
  const newest = Math.max(...related.map(({ like }) => generationOf(like)));
  return related.filter(({ like }) => generationOf(like) === newest);
}

function wordsOf(model: string): string[] {
  return model.toLowerCase().split(/[^a-z]+/).filter((word) => !/^(.?|latest|preview)$/.test(word));
}

/** The first digit that stands alone, as longer numbers are dates and sizes. */
function generationOf(model: string): number {
  return Number(model.match(/(?<!\d)\d(?![\db])/)?.[0] ?? 0);
}

function tiersOf(prices: ModelPrice | undefined): ListPrice["tiers"] | undefined {
  if (prices?.input_mtok === undefined || prices.output_mtok === undefined) return undefined;
  const starts = Object.values(prices)
    .flatMap((price) => typeof price === "object" ? price.tiers.map(({ start }) => start) : []);
  return [...new Set([0, ...starts])].sort((a, b) => a - b).map((above) => {
    const input = rate(prices.input_mtok, above + 1) ?? 0;
    return {
      above,
      input,
      output: rate(prices.output_mtok, above + 1) ?? 0,
      cacheRead: rate(prices.cache_read_mtok, above + 1) ?? input,
      cacheWrite: rate(prices.cache_write_mtok, above + 1) ?? input,
    };
  });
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
