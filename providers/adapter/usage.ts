/** Adds up what model requests use. */
import type { ProviderEvent, Usage } from "../contract.ts";

/** The fields of a usage that add up. */
export const SUMMED = [
  "inputTokens",
  "outputTokens",
  "cacheReadTokens",
  "cacheWriteTokens",
  "costUsd",
] as const;

/** Adds up tokens and cost. What none of the parts tells stays unknown. */
export function sumUsage(parts: readonly Usage[]): Usage {
  const total: Usage = {};
  for (const part of parts) {
    for (const key of SUMMED) {
      if (part[key] !== undefined) total[key] = (total[key] ?? 0) + part[key];
    }
  }
  return total;
}

/** A turn's usage, for a CLI that reports each model request by itself. */
export class RequestTally {
  #total: Usage = {};

  /** Counts a request. One on the `side`, such as a subagent's, says nothing of the context. */
  add(request: Usage, about: { model?: string; side?: boolean } = {}): ProviderEvent {
    const { inputTokens: contextTokens, contextWindow } = request;
    this.#total = sumUsage([this.#total, request]);
    if (about.side) return { type: "usage", usage: this.#total };
    const usage = { ...this.#total, contextTokens, contextWindow };
    return { type: "usage", usage, model: about.model };
  }
}

/** Adds cached input to the input, for a CLI that counts it apart from the rest. */
export function withCachedInput(usage: Usage): Usage {
  const { inputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = usage;
  if (inputTokens === undefined) return usage;
  return { ...usage, inputTokens: inputTokens + cacheReadTokens + cacheWriteTokens };
}
