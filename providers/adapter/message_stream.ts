/** Reads the `stream-json` output that claude prints, and that other CLIs have copied. */
import type { Json, ProviderEvent, Usage } from "../contract.ts";
import { type ToolEvent, toolEvent } from "./tool_event.ts";
import { SUMMED, sumUsage } from "./usage.ts";

/**
 * Turns `init`, `assistant` and `stream_event` lines into events. Retries, denials and the
 * `result` line differ from one CLI to the next, and are left to the provider.
 */
export class MessageStream {
  /** The model named by the member's latest message. */
  model?: string;
  /** The latest thing that the member said. */
  text?: string;
  /** The input size of the member's latest request. */
  contextTokens?: number;
  readonly #tokens: (usage: Json) => Usage;
  /** Usage is kept by message id, since a message comes as several lines that each repeat its usage. */
  readonly #requests = new Map<string, Usage>();
  readonly #calls = new Map<string | undefined, ToolEvent>();
  #total: Usage = {};

  /** `tokens` reads one message's `usage`: CLIs differ on whether input includes cached tokens. */
  constructor(tokens: (usage: Json) => Usage) {
    this.#tokens = tokens;
  }

  *read(line: Json): Generator<ProviderEvent> {
    const id = line.string("session_id");
    if (line.string("subtype") === "init" && id) yield { type: "session", id };
    if (line.string("type") === "assistant") yield* this.#readMessage(line);
    if (line.string("event.type") === "message_delta") yield* this.#readFinalCount(line);
  }

  /** An earlier call, by its `tool_use_id`. */
  call(id: string): ToolEvent | undefined {
    return this.#calls.get(id);
  }

  /** The event for the denial of an earlier call, by its `tool_use_id`. */
  denied(id: string | undefined): ProviderEvent {
    return { type: "tool", name: "tool", ...this.#calls.get(id), denied: true };
  }

  *#readMessage(line: Json): Generator<ProviderEvent> {
    const message = line.at("message");
    // The CLI's own notices and errors, in the form of a message.
    if (message.string("model") === "<synthetic>") return;
    const fromSubagent = line.string("parent_tool_use_id") !== undefined;
    for (const block of message.list("content")) {
      const text = block.string("text");
      if (text && !fromSubagent) yield { type: "text", text: this.text = text };
      if (block.string("type") !== "tool_use") continue;
      const call = toolEvent(block.string("name"), block.at("input"));
      remember(this.#calls, block.string("id"), call);
      yield call;
    }
    if (!fromSubagent) this.model = message.string("model") ?? this.model;
    const usage = this.#tokens(message.at("usage"));
    if (!usage.inputTokens) return;
    if (!fromSubagent) this.contextTokens = usage.inputTokens;
    yield this.#count(message.string("id"), usage);
  }

  /** A message's own line is printed before its output has been counted. */
  *#readFinalCount(line: Json): Generator<ProviderEvent> {
    const id = line.string("api_message_id") ?? "";
    const usage = this.#requests.get(id);
    if (!usage) return;
    const outputTokens = line.number("event.usage.output_tokens") ?? usage.outputTokens;
    yield this.#count(id, { ...usage, outputTokens });
  }

  /** Adds a request to the total, in place of what was said of it before. */
  #count(id: string | undefined, usage: Usage): ProviderEvent {
    const before = id === undefined ? undefined : this.#requests.get(id);
    if (id !== undefined) remember(this.#requests, id, usage);
    this.#total = sumUsage([this.#total, usage]);
    for (const key of SUMMED) {
      if (before?.[key]) this.#total[key] = (this.#total[key] ?? 0) - before[key];
    }
    const soFar = { ...this.#total, contextTokens: this.contextTokens };
    return { type: "usage", usage: soFar, model: this.model };
  }
}

/** A turn can be of any length, but a line only refers to a request or a call that is under way. */
const REMEMBERED = 1000;

function remember<Key, Value>(latest: Map<Key, Value>, key: Key, value: Value): void {
  latest.set(key, value);
  const [oldest] = latest.keys();
  if (latest.size > REMEMBERED) latest.delete(oldest);
}
