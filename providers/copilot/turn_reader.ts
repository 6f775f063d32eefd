import { failure, withMessageKept } from "../adapter/failure.ts";
import { RequestTally } from "../adapter/usage.ts";
import { type ToolEvent, toolEvent } from "../adapter/tool_event.ts";
import type { Access, Failure, FailureKind, Host, Json, ProviderEvent } from "../contract.ts";
import { fromSubagent } from "./store.ts";

/** Makes events of copilot's own, which have the same form in its output and in its log. */
export class TurnReader {
  text = "";
  /** Unset until the model has answered. */
  model?: string;
  error?: Failure;
  readonly #access: Access;
  readonly #host: Host;
  readonly #tally = new RequestTally();
  readonly #calls = new Map<string | undefined, ToolEvent>();
  #hasMessage = false;

  constructor(access: Access, host: Host) {
    this.#access = access;
    this.#host = host;
  }

  *read(row: Json): Generator<ProviderEvent> {
    const data = row.at("data");
    switch (row.string("type")) {
      case "user.message":
        this.#hasMessage = true;
        break;
      case "assistant.message_delta":
        if (!fromSubagent(row)) yield { type: "delta", text: data.string("deltaContent") ?? "" };
        break;
      case "assistant.message":
        if (fromSubagent(row)) break;
        this.error = undefined;
        this.model = data.string("model") ?? this.model;
        this.text = data.string("content") || this.text;
        yield { type: "text", text: data.string("content") ?? "" };
        break;
      case "tool.execution_start": {
        const call = toolEvent(data.string("toolName"), data.at("arguments"));
        this.#calls.set(data.string("toolCallId"), call);
        yield call;
        break;
      }
      case "tool.execution_complete":
        yield* this.#callEnding(data);
        break;
      case "model.call_failure":
        if (isRetried(data)) yield { type: "retry", message: requestError(data, this.#host) };
        break;
      case "session.error":
        this.error = failure(data.string("message") ?? "error", {
          kind: KINDS[data.string("errorType") ?? ""],
          status: data.number("statusCode"),
        });
        if (this.#hasMessage) this.error = withMessageKept(this.error);
    }
  }

  /** Only the log has token counts. */
  *readUsage(row: Json): Generator<ProviderEvent> {
    if (row.string("type") !== "session.usage_record") return;
    const used = row.at("data.usage");
    const side = fromSubagent(row) || used.string("interactionType") !== "conversation-agent";
    yield this.#tally.add({
      inputTokens: used.number("inputTokens"),
      outputTokens: used.number("outputTokens"),
      cacheReadTokens: used.number("cacheReadTokens"),
      cacheWriteTokens: used.number("cacheWriteTokens"),
      contextWindow: used.number("maxPromptTokens"),
    }, { model: used.string("model"), side });
  }

  *#callEnding(data: Json): Generator<ProviderEvent> {
    const call = this.#calls.get(data.string("toolCallId"));
    if (!call) return;
    const removed = this.#access === "read" && NO_TOOL.test(data.string("error.message") ?? "");
    if (removed || /^(denied|rejected)$/.test(data.string("error.code") ?? "")) {
      return yield { ...call, denied: true };
    }
    const said = data.string("result.content") ?? "";
    const exited = /\n?<[^<>]* exit code (\d+)>$/.exec(said);
    if (call.name !== "bash" || !exited) return;
    yield { type: "tool_result", exitCode: Number(exited[1]), output: said.slice(0, exited.index) };
  }
}

const NO_TOOL = /^Tool '.*' does not exist/;

const KINDS: Partial<Record<string, FailureKind>> = {
  authentication: "auth_required",
  rate_limit: "upstream_throttled",
  quota: "upstream_throttled",
};

function isRetried(data: Json): boolean {
  const status = data.number("statusCode");
  return status === undefined || status === 429 || status >= 500;
}

function requestError(data: Json, host: Host): string {
  const body = data.string("errorMessage") ?? "the request failed";
  const status = data.number("statusCode");
  return `${host.parseJson(body).string("message") ?? body}${status ? ` (HTTP ${status})` : ""}`;
}
