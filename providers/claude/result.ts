/** Reads claude's `result` line. */
import { failure, INTERRUPTED, withMessageKept } from "../adapter/failure.ts";
import { sumUsage, withCachedInput } from "../adapter/usage.ts";
import type { FailureClues, FailureKind, Json, ProviderEvent, Usage } from "../contract.ts";

/** The `result` or `failure` event, given what the lines before it said. */
export function outcomeOf(
  result: Json,
  earlier: { model?: string; lastText?: string; clues?: FailureClues; version?: string } = {},
): ProviderEvent {
  const { model, lastText, clues, version } = earlier;
  const subtype = result.string("subtype") ?? "error";
  if (result.string("terminal_reason")?.startsWith("aborted")) return INTERRUPTED;
  // `subtype` says "success" even after an API error.
  if (result.boolean("is_error") === false) {
    const json = JSON.stringify(result.at("structured_output").value);
    return { type: "result", text: json ?? result.string("result") ?? "", model };
  }
  // When the request that crosses the cap is the last, the reply is whole and has been paid for.
  const whole = subtype === "error_max_budget_usd" && result.string("stop_reason") === "end_turn";
  if (whole && lastText !== undefined) return { type: "result", text: lastText, model };
  const errors = result.list("errors").map((error) => error.string()).join("\n");
  const message = result.string("result") || errors || subtype;
  const status = result.number("api_error_status");
  const kind = errorKind(subtype) ?? clues?.kind;
  // What claude said of a usage window earlier has nothing to do with any other error.
  const limit = (status ?? 429) === 429 ? clues : undefined;
  const failed = failure(message, { ...limit, kind, status, cause: clues?.cause });
  // It has stored the message by the time that the API turns a request down. That is only known
  // of the real CLI, which names its version. Any other program is sent the message again.
  return status === undefined || !version ? failed : withMessageKept(failed);
}

/** Tells the kind of failure by the `error` of a message or a retry, or the `subtype` of a result. */
export function errorKind(error = ""): FailureKind | undefined {
  return KINDS[error];
}

/** `total_cost_usd` and `modelUsage` cover the whole session, and `usage` leaves out subagents. */
export function resultUsage(result: Json): Usage {
  const models = result.entries("model_usage_since_last_result");
  // A result that was held back for a workflow has counted the answer that followed it.
  if (models.length === 0 && result.string("origin.kind") === "task-notification") return {};
  const parts = models.map(([, used]) => ({
    ...withCachedInput({
      inputTokens: used.number("inputTokens"),
      outputTokens: used.number("outputTokens"),
      cacheReadTokens: used.number("cacheReadInputTokens"),
      cacheWriteTokens: used.number("cacheCreationInputTokens"),
    }),
    costUsd: used.number("costUSD"),
  }));
  const total = sumUsage(parts.length > 0 ? parts : [requestTokens(result.at("usage"))]);
  // For a model that it doesn't know, claude gives a guess as if it were the price.
  if (models.some(([, used]) => used.string("costBasis") === "unknown")) delete total.costUsd;
  return total;
}

export function requestTokens(usage: Json): Usage {
  return withCachedInput({
    inputTokens: usage.number("input_tokens"),
    outputTokens: usage.number("output_tokens"),
    cacheReadTokens: usage.number("cache_read_input_tokens"),
    cacheWriteTokens: usage.number("cache_creation_input_tokens"),
  });
}

const KINDS: Partial<Record<string, FailureKind>> = {
  authentication_failed: "auth_required",
  rate_limit: "upstream_throttled",
  billing_error: "upstream_throttled",
  model_not_found: "model_unavailable",
  error_max_budget_usd: "budget_exceeded",
};
