import { failure } from "../../../../providers/adapter/failure.ts";
import { sumUsage } from "../../../../providers/adapter/usage.ts";
import type { AcpAgent, Json, ProviderEvent, Usage } from "../../../../providers/contract.ts";
import { modelAmong } from "./session.ts";
import { ToolCalls } from "./tool_calls.ts";

/** Makes events of what an agent sends during one turn. */
export class PromptReader {
  readonly sessionId: string;
  readonly calls: ToolCalls;
  model?: string;
  /** What the session has cost so far, if that is known. */
  spentUsd?: number;
  readonly #spentBefore?: number;
  #tokens?: Usage;
  #message = { id: "", text: "" };
  /** The latest whole message. */
  #reply = "";
  #calledTools = false;

  constructor(sessionId: string, before: { model?: string; spentUsd?: number }, agent: AcpAgent) {
    this.sessionId = sessionId;
    this.calls = new ToolCalls(agent.deniedOutput);
    this.model = before.model;
    this.spentUsd = this.#spentBefore = before.spentUsd;
  }

  *update(params: Json): Generator<ProviderEvent> {
    if (params.string("sessionId") !== this.sessionId) return;
    const update = params.at("update");
    switch (update.string("sessionUpdate")) {
      case "agent_message_chunk": {
        const id = update.string("messageId") ?? this.#message.id;
        const text = update.string("content.text") ?? "";
        if (id !== this.#message.id) yield* this.endMessage();
        this.#message = { id, text: this.#message.text + text };
        if (text) yield { type: "delta", text };
        break;
      }
      case "tool_call":
        this.#calledTools = true;
        yield* this.endMessage();
        yield* this.calls.read(update);
        break;
      case "tool_call_update":
        yield* this.calls.read(update);
        break;
      case "config_option_update":
        this.model = modelAmong(update.list("configOptions")) ?? this.model;
        break;
      case "usage_update":
        yield* this.#readUsage(update);
    }
  }

  *endMessage(): Generator<ProviderEvent> {
    const { text } = this.#message;
    this.#message.text = "";
    if (text.trim()) yield { type: "text", text: this.#reply = text };
  }

  /** Reads the answer to a prompt. A turn has several if the agent stopped at a denial. */
  *endPrompt(answer: Json): Generator<ProviderEvent> {
    yield* this.endMessage();
    const tokens = tokensOf(answer.at("usage"));
    if (!tokens) return;
    this.#tokens = this.#tokens ? sumUsage([this.#tokens, tokens]) : tokens;
    yield { type: "usage", usage: this.#tokens, model: this.model };
  }

  /** The result or the failure, given why the agent stopped. */
  ending(reason: string | undefined): ProviderEvent {
    if (reason === "end_turn" && (this.#reply || this.#calledTools)) {
      return { type: "result", text: this.#reply, model: this.model };
    }
    const message = STOPS.get(reason) ?? `it stopped before it finished (${reason ?? "no reason"})`;
    return failure(message, { kind: reason === "cancelled" ? "interrupted" : "provider_error" });
  }

  /** The cost is the whole session's, so the memo carries it to the next turn. */
  *#readUsage(update: Json): Generator<ProviderEvent> {
    const usage = { contextTokens: update.number("used"), contextWindow: update.number("size") };
    yield { type: "usage", usage };
    const total = update.number("cost.amount");
    if (total === undefined || update.string("cost.currency") !== "USD") return;
    this.spentUsd = total;
    yield { type: "session", id: this.sessionId, memo: JSON.stringify({ spentUsd: total }) };
    const before = this.#spentBefore;
    if (before === undefined) return;
    // A total that fell is from an agent that counts anew in each process.
    yield { type: "usage", usage: { costUsd: total < before ? total : total - before } };
  }
}

const STOPS = new Map<string | undefined, string>([
  // Some agents end a turn this way when their request to the model failed.
  ["end_turn", "it ended the turn without saying or doing anything"],
  ["max_tokens", "the model ran out of tokens before it finished"],
  ["max_turn_requests", "it reached its limit of model requests for one turn"],
  ["refusal", "it refused to go on"],
  ["cancelled", "it cancelled the turn"],
]);

/** Agents differ on whether input includes the cache and output the thoughts. The total has all. */
function tokensOf(usage: Json): Usage | undefined {
  const [input, output] = [usage.number("inputTokens"), usage.number("outputTokens")];
  if (input === undefined || output === undefined) return undefined;
  const apart = Math.max((usage.number("totalTokens") ?? 0) - input - output, 0);
  const thoughts = Math.min(usage.number("thoughtTokens") ?? 0, apart);
  return {
    inputTokens: input + apart - thoughts,
    outputTokens: output + thoughts,
    cacheReadTokens: usage.number("cachedReadTokens"),
    cacheWriteTokens: usage.number("cachedWriteTokens"),
  };
}
