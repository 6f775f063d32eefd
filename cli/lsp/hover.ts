import type { Hover } from "npm:vscode-languageserver@11.0.2/node";
import { KEYS } from "../../grammar/keys.ts";
import { dollars } from "../../team/words.ts";
import { type Document, memberAt, rangeOf, touches } from "./document.ts";

/** A model's price and context window, or else the meaning of the key under the cursor. */
export async function hover(document: Document, offset: number): Promise<Hover | null> {
  const pair = memberAt(document, offset)?.pairs.find((pair) => touches(pair.span, offset));
  if (!pair) return null;
  const onModel = pair.key === "model" && touches(pair.valueSpan, offset);
  const model = onModel ? await describeModel(pair.value) : undefined;
  const value = model ?? KEYS.get(pair.key);
  if (!value) return null;
  const range = rangeOf(document, model ? pair.valueSpan : pair.span);
  return { contents: { kind: "markdown", value }, range };
}

async function describeModel(model: string): Promise<string | undefined> {
  const details = (await import("../../providers/catalog.ts")).modelDetails(model);
  if (!details) return undefined;
  const price = (usd?: number): string => usd === undefined ? "n/a" : dollars(usd);
  const window = details.contextWindow?.toLocaleString("en-US");
  return [
    `**${details.name}** (${details.vendor})`,
    "",
    `- Price for a million tokens: ${price(details.inputPrice)} in, ` +
    `${price(details.outputPrice)} out`,
    `- Context window: ${window ? `${window} tokens` : "n/a"}`,
  ].join("\n");
}
