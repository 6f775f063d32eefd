import assert from "node:assert/strict";
import { contextWindow, estimateCost, modelsOf, vendorHas } from "../../providers/catalog.ts";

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

Deno.test("an unknown model or unknown usage has no estimate", () => {
  assert.equal(estimateCost("mock-1", { inputTokens: 5 }), undefined);
  assert.equal(estimateCost("claude-opus-5", { contextTokens: 5 }), undefined);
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
