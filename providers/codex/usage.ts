/** Reads codex's token counts. */
import type { Json, Usage } from "../contract.ts";

/** Each count, and its name in `codex exec` and the rollout, and in the server. */
const COUNTS = [
  ["inputTokens", "input_tokens", "inputTokens"],
  ["outputTokens", "output_tokens", "outputTokens"],
  ["cacheReadTokens", "cached_input_tokens", "cachedInputTokens"],
  ["cacheWriteTokens", "cache_write_input_tokens", "cacheWriteInputTokens"],
] as const;

export function tokens(counts: Json): Usage {
  const usage: Usage = {};
  for (const [key, name, serverName] of COUNTS) {
    usage[key] = counts.number(name) ?? counts.number(serverName);
  }
  return usage;
}

/** What a session's total has grown by. */
export function growth(total: Usage, before: Usage): Usage {
  const usage: Usage = {};
  for (const [key] of COUNTS) {
    usage[key] = total[key] && Math.max(0, total[key] - (before[key] ?? 0));
  }
  return usage;
}

/** A session's total as its memo, which `tokens` reads in the next turn. */
export function usageMemo(total: Usage): string {
  return JSON.stringify(Object.fromEntries(COUNTS.map(([key, name]) => [name, total[key]])));
}
