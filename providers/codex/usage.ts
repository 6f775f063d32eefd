/** Reads codex's token counts. */
import type { Json, ProviderEvent, Usage } from "../contract.ts";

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

/** The account's usage windows, from a rollout's `rate_limits`. */
export function* limitWindows(limits: Json): Generator<ProviderEvent> {
  // A model with a limit of its own has another id.
  const id = limits.string("limit_id") ?? "codex";
  for (const key of ["primary", "secondary"]) {
    const [percent, minutes = 0, seconds] = ["used_percent", "window_minutes", "resets_at"]
      .map((field) => limits.number(`${key}.${field}`));
    if (percent === undefined) continue;
    const length = WINDOW_NAMES[minutes] ?? key;
    const name = id === "codex" ? length : `${id}_${length}`;
    yield {
      type: "limit_window",
      name,
      usedShare: percent / 100,
      resetAt: seconds && seconds * 1000,
    };
  }
}

const WINDOW_NAMES: Partial<Record<number, string>> = { 300: "five_hour", 10080: "seven_day" };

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
