import type { FailureKind, Json, ProviderEvent, Usage } from "../../../providers/contract.ts";
import { FAILURE_CAUSES, FAILURE_KINDS } from "../../../providers/events.ts";
import { JsonReader } from "../../json.ts";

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
  const id = event.string("id");
  const text = event.string("text");
  const model = event.string("model") || undefined;
  const message = event.string("message") || "no reason was given";
  switch (type) {
    case "session":
      return id
        ? { type, id, moved: event.boolean("moved"), memo: event.string("memo") }
        : undefined;
    case "text":
    case "delta":
      return text ? { type, text } : undefined;
    case "tool": {
      const name = event.string("name") ?? "tool";
      return { type, name, detail: event.string("detail"), denied: event.boolean("denied") };
    }
    case "tool_result": {
      const code = event.number("exitCode");
      const exitCode = Number.isSafeInteger(code) ? code : undefined;
      return { type, exitCode, output: event.string("output") ?? "" };
    }
    case "steered":
    case "approval_withdrawn":
      return id ? { type, id } : undefined;
    case "approval": {
      const [tool = "tool", command, path, detail] = ["tool", "command", "path", "detail"]
        .map((field) => event.string(field));
      if (id) return { type, id, tool, command, path, detail };
      // Nobody could answer it, so the turn would wait for ever.
      return { type: "failure", kind: "provider_error", message: "its approval has no id" };
    }
    case "retry":
    case "warning":
      return { type, message };
    case "usage":
      return { type, usage: checkUsage(event.at("usage")), model };
    case "result":
      if (text !== undefined) return { type, text, model };
      return { type: "failure", kind: "provider_error", message: "its result has no text" };
    case "limit_window": {
      const [name = "usage", share = -1] = [event.string("name"), event.number("usedShare")];
      const window = { name, usedShare: Math.min(share, 1), resetAt: time(event, "resetAt") };
      return share >= 0 ? { type, ...window } : undefined;
    }
    case "failure":
      return {
        type,
        kind: checkKind(event.string("kind")),
        message,
        resetAt: time(event, "resetAt"),
        cause: FAILURE_CAUSES.find((known) => known === event.string("cause")),
        modelOnly: event.boolean("modelOnly"),
        messageKept: event.boolean("messageKept"),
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
  const paidBy = reported.string("paidBy");
  if (paidBy === "subscription" || paidBy === "api_key") usage.paidBy = paidBy;
  const costUsd = reported.number("costUsd") ?? -1;
  return costUsd >= 0 ? { ...usage, costUsd } : usage;
}

function time(event: Json, path: string): number | undefined {
  const at = new Date(event.number(path) ?? NaN).getTime();
  return Number.isNaN(at) ? undefined : at;
}
