/** Follows a running claude to the end of its turn. */
import { exitFailure, failure } from "../adapter/failure.ts";
import { MessageStream, sumUsage } from "../adapter/message_stream.ts";
import { withCachedInput } from "../adapter/request_tally.ts";
import type {
  FailureClues,
  FailureKind,
  Json,
  ProviderEvent,
  ProviderProcess,
  Usage,
} from "../contract.ts";

export async function* readTurn(claude: ProviderProcess): AsyncGenerator<ProviderEvent> {
  const stream = new MessageStream(requestTokens);
  const clues: FailureClues = {};
  let requested: string | undefined;
  let refusals = 0;
  for await (const line of claude) {
    yield* stream.read(line);
    const type = line.string("type");
    switch (type === "system" ? line.string("subtype") : type) {
      case "init":
        requested = line.string("model");
        break;
      case "permission_denied":
        yield stream.denied(line.string("tool_use_id"));
        break;
      case "user":
        // A tool that this access level takes away fails without a `permission_denied`.
        for (const block of line.list("message.content")) {
          const removed = REMOVED_TOOL.test(block.string("content") ?? "");
          if (removed) yield stream.denied(block.string("tool_use_id"));
        }
        break;
      case "assistant":
        clues.kind = KINDS[line.string("error") ?? ""];
        refusals = 0;
        break;
      case "rate_limit_event": {
        const seconds = line.number("rate_limit_info.resetsAt");
        const rejected = line.string("rate_limit_info.status") === "rejected";
        clues.resetAt = rejected && seconds ? seconds * 1000 : undefined;
        break;
      }
      case "api_retry": {
        const [error = "error", status] = [line.string("error"), line.number("error_status")];
        const reason = status ? `${error} (HTTP ${status})` : error;
        // The first retry may renew an expired token. The rest would take three minutes to fail.
        if (KINDS[error] === "auth_required" && ++refusals > 1) {
          return yield failure(`The API refused the login: ${reason}`, { kind: "auth_required" });
        }
        yield { type: "retry", message: `${reason}, attempt ${line.number("attempt")}` };
        break;
      }
      case "result": {
        const model = spelledAsRequested(stream.model, requested);
        yield { type: "usage", usage: turnUsage(line, stream, requested), model: stream.model };
        const text = reply(line, stream);
        return yield text === undefined ? failed(line, clues) : { type: "result", text, model };
      }
    }
  }
  yield exitFailure("claude", await claude.finish());
}

const REMOVED_TOOL = /^<tool_use_error>Error: No such tool available.* is disabled/;

/** By the `error` of a message or a retry, or the `subtype` of a result. */
const KINDS: Partial<Record<string, FailureKind>> = {
  authentication_failed: "auth_required",
  rate_limit: "upstream_throttled",
  billing_error: "upstream_throttled",
  model_not_found: "model_unavailable",
  error_max_budget_usd: "budget_exceeded",
};

/** `subtype` says "success" even after an API error. */
function reply(result: Json, stream: MessageStream): string | undefined {
  if (result.boolean("is_error") === false) return result.string("result") ?? "";
  // When the request that crosses the cap is the last, the reply is whole and has been paid for.
  const capped = result.string("subtype") === "error_max_budget_usd";
  return capped && result.string("stop_reason") === "end_turn" ? stream.text : undefined;
}

function failed(result: Json, clues: FailureClues): ProviderEvent {
  const subtype = result.string("subtype") ?? "error";
  const errors = result.list("errors").map((error) => error.string()).join("\n");
  return failure(result.string("result") || errors || subtype, {
    kind: KINDS[subtype] ?? clues.kind,
    status: result.number("api_error_status"),
    resetAt: clues.resetAt,
  });
}

/** The server's name for a model lacks a `[1m]` suffix or a cloud's prefix, which `--model` needs. */
function spelledAsRequested(served?: string, requested?: string): string | undefined {
  return served && requested?.includes(served) ? requested : served;
}

/** `total_cost_usd` and `modelUsage` cover the whole session, and `usage` leaves out subagents. */
function turnUsage(result: Json, stream: MessageStream, requested?: string): Usage {
  const byModel = result.entries("model_usage_since_last_result");
  const parts = byModel.map(([, used]) => ({
    ...withCachedInput({
      inputTokens: used.number("inputTokens"),
      outputTokens: used.number("outputTokens"),
      cacheReadTokens: used.number("cacheReadInputTokens"),
      cacheWriteTokens: used.number("cacheCreationInputTokens"),
    }),
    costUsd: used.number("costUSD"),
  }));
  const main = result.entries("modelUsage").find(([model]) => model === requested)?.[1];
  return {
    ...sumUsage(parts.length > 0 ? parts : [requestTokens(result.at("usage"))]),
    contextTokens: stream.contextTokens,
    contextWindow: main?.number("contextWindow"),
  };
}

function requestTokens(usage: Json): Usage {
  return withCachedInput({
    inputTokens: usage.number("input_tokens"),
    outputTokens: usage.number("output_tokens"),
    cacheReadTokens: usage.number("cache_read_input_tokens"),
    cacheWriteTokens: usage.number("cache_creation_input_tokens"),
  });
}
