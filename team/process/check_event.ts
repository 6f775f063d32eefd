import type { FailureKind, Json, ProviderEvent, Usage } from "../../providers/contract.ts";
import { FAILURE_KINDS } from "../../providers/events.ts";
import { JsonReader } from "../json.ts";

const TOKEN_FIELDS = [
  "inputTokens",
  "outputTokens",
  "cacheReadTokens",
  "cacheWriteTokens",
  "contextTokens",
  "contextWindow",
] as const;

/** Checks what a provider yielded. A plugin has no compiler behind it, and may be of a later day. */
export function checkEvent(yielded: unknown): ProviderEvent | undefined {
  const event = new JsonReader(yielded);
  const type = event.string("type");
  const text = event.string("text");
  const model = event.string("model") || undefined;
  const message = event.string("message") || "no reason was given";
  switch (type) {
    case "session": {
      const id = event.string("id");
      return id
        ? { type, id, moved: event.boolean("moved"), memo: event.string("memo") }
        : undefined;
    }
    case "text":
      return text ? { type, text } : undefined;
    case "tool": {
      const name = event.string("name") ?? "tool";
      return { type, name, detail: event.string("detail"), denied: event.boolean("denied") };
    }
    case "retry":
      return { type, message };
    case "usage":
      return { type, usage: checkUsage(event.at("usage")), model };
    case "result":
      if (text !== undefined) return { type, text, model };
      return { type: "failure", kind: "provider_error", message: "its result has no text" };
    case "failure":
      return {
        type,
        kind: checkKind(event.string("kind")),
        message,
        resetAt: time(event, "resetAt"),
      };
  }
}

function checkKind(kind: string | undefined): FailureKind {
  return FAILURE_KINDS.find((known) => known === kind) ?? "provider_error";
}

function checkUsage(reported: Json): Usage {
  const usage: Usage = {};
  for (const field of TOKEN_FIELDS) {
    const tokens = Math.round(reported.number(field) ?? -1);
    if (tokens >= 0 && Number.isSafeInteger(tokens)) usage[field] = tokens;
  }
  const costUsd = reported.number("costUsd") ?? -1;
  return costUsd >= 0 ? { ...usage, costUsd } : usage;
}

function time(event: Json, path: string): number | undefined {
  const at = new Date(event.number(path) ?? NaN).getTime();
  return Number.isNaN(at) ? undefined : at;
}
