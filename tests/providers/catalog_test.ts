import assert from "node:assert/strict";
import { contextWindow, listPrice, modelsOf, vendorHas } from "../../providers/catalog.ts";
import { costAt } from "../../team/turn/budget/price.ts";

const estimateCost = (model, usage) => costAt(listPrice(model), usage);

Deno.test("an estimate prices cached tokens apart from the rest of the input", () => {
  const usage = {
    inputTokens: 4e6,
    cacheReadTokens: 2e6,
    cacheWriteTokens: 1e6,
    outputTokens: 1e6,
  };
  for (const prefix of ["", "anthropic/", "my-proxy/anthropic/"]) {
    assert.equal(estimateCost(`${prefix}claude-opus-5`, usage), 5 + 2 * 0.5 + 6.25 + 25);
  }
});

Deno.test("the long-context price goes by one request's size, not the turn's sum", () => {
  const cost = (contextTokens: number) =>
    estimateCost("claude-sonnet-4-5", { inputTokens: 1e6, contextTokens });
  assert.deepEqual([cost(50_000), cost(300_000)], [3, 6]);
});

Deno.test("an unknown model is priced like the dearest current one of its family or vendor", () => {
  for (
    const [model, vendors, like] of [
      ["claude-opus-5", [], undefined],
      ["claude-opus-9-9", [], "claude-opus-5"],
      ["us.anthropic.claude-sonnet-9-v1:0", [], "claude-sonnet-5"],
      ["gpt-6.3-astra", [], "gpt-6-astra"],
      ["gpt-6.1-terra", [], "gpt-5.6-terra"],
      ["openai/gpt-9-nova", ["anthropic"], "gpt-6-astra"],
      ["house-model", ["openai"], "gpt-6-astra"],
      ["", ["google"], "gemini-4-argon"],
      ["house-model", ["no-such-vendor"], "claude-fable-5"],
    ]
  ) assert.equal(listPrice(model, vendors).like, like, model);
});

Deno.test("a context window is found under each spelling", () => {
  assert.equal(contextWindow("anthropic/claude-sonnet-4-5-20250929"), 200_000);
  assert.equal(contextWindow("claude-sonnet-4-5[1m]"), 1_000_000);
  assert.equal(contextWindow("nothing/at-all"), undefined);
});

Deno.test("a model that a vendor only resells is not that vendor's", () => {
  assert.equal(vendorHas("google", "claude-opus-5"), false);
  assert.equal(vendorHas("google", "gemini-2.5-pro"), true);
  assert.deepEqual(modelsOf("google").filter((id) => id.includes("claude")), []);
});
