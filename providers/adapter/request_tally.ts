import type { ProviderEvent, Usage } from "../contract.ts";
import { sumUsage } from "./message_stream.ts";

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
