import type { Json, ProviderEvent, Turn } from "../../../providers/contract.ts";
import { JsonReader, parseJson } from "../../json.ts";
import { commandOf, isGranted, outcomeFor, pathsOf } from "./permission.ts";
import { modelAmong } from "./session.ts";

/** Turns what an agent sends during a prompt into events. */
export class PromptReader {
  model?: string;
  /** The latest whole message. */
  reply = "";
  calledTools = false;
  readonly #turn: Turn;
  readonly #sessionId: string;
  /** What the session had cost before this turn, if that is known. */
  readonly #spentUsd?: number;
  /** The calls that are under way. An update carries only the fields that changed. */
  readonly #calls = new Map<string | undefined, { call: Json; reported: boolean }>();
  #message = { id: "", text: "" };

  constructor(turn: Turn, sessionId: string, spentUsd: number | undefined) {
    this.#sessionId = sessionId;
    this.#turn = turn;
    this.#spentUsd = spentUsd;
  }

  *update(params: Json): Generator<ProviderEvent> {
    if (params.string("sessionId") !== this.#sessionId) return;
    const update = params.at("update");
    switch (update.string("sessionUpdate")) {
      case "agent_message_chunk": {
        const id = update.string("messageId") ?? this.#message.id;
        if (id !== this.#message.id) yield* this.endMessage();
        this.#message = { id, text: this.#message.text + (update.string("content.text") ?? "") };
        break;
      }
      case "tool_call":
        this.calledTools = true;
        yield* this.endMessage();
        yield* this.#readCall(update);
        break;
      case "tool_call_update":
        yield* this.#readCall(update);
        break;
      case "config_option_update":
        this.model = modelAmong(update.list("configOptions")) ?? this.model;
        break;
      case "usage_update":
        yield* this.#readUsage(update, this.#sessionId);
    }
  }

  /** The answer to a permission request, and the event to report if it is a denial. */
  permit(params: Json): { outcome: object; denial?: ProviderEvent } {
    const { call } = this.#merge(params.at("toolCall"));
    const granted = isGranted(this.#turn, call);
    const outcome = outcomeFor(granted, params.list("options"));
    if (granted && outcome.optionId) return { outcome };
    return { outcome, denial: { ...describe(call), denied: true } };
  }

  *endMessage(): Generator<ProviderEvent> {
    const { text } = this.#message;
    this.#message.text = "";
    if (text.trim()) yield { type: "text", text: this.reply = text };
  }

  /** A call may be announced before its arguments are known, so it is reported once they are. */
  *#readCall(update: Json): Generator<ProviderEvent> {
    const id = update.string("toolCallId");
    if (update.string("sessionUpdate") !== "tool_call" && !this.#calls.has(id)) return;
    const known = this.#merge(withStreamedInput(update));
    const ended = hasEnded(update);
    if (ended) this.#calls.delete(id);
    if (known.reported || !ended && !known.call.at("rawInput").value) return;
    known.reported = true;
    yield describe(known.call);
  }

  #merge(update: Json): { call: Json; reported: boolean } {
    const id = update.string("toolCallId");
    const known = this.#calls.get(id) ?? { call: update, reported: false };
    const fields = [...known.call.entries(), ...update.entries()]
      .flatMap(([key, { value }]) => value === null ? [] : [[key, value]]);
    known.call = new JsonReader(Object.fromEntries(fields));
    this.#calls.set(id, known);
    return known;
  }

  /** The cost is the whole session's, so the memo carries it to the next turn. */
  *#readUsage(update: Json, id: string): Generator<ProviderEvent> {
    const usage = { contextTokens: update.number("used"), contextWindow: update.number("size") };
    yield { type: "usage", usage };
    const total = update.number("cost.amount");
    if (total === undefined || update.string("cost.currency") !== "USD") return;
    yield { type: "session", id, memo: JSON.stringify({ spentUsd: total }) };
    const before = this.#spentUsd;
    if (before === undefined) return;
    // A total that fell is from an agent that counts anew in each process.
    yield { type: "usage", usage: { costUsd: total < before ? total : total - before } };
  }
}

/** Some agents stream a call's arguments as its text, and ask before they send `rawInput`. */
function withStreamedInput(update: Json): Json {
  const streamed = parseJson(update.string("content.0.content.text") ?? "");
  if (hasEnded(update) || streamed.entries().length === 0) return update;
  const fields = Object.fromEntries(update.entries().map(([key, { value }]) => [key, value]));
  return new JsonReader({ rawInput: streamed.value, ...fields });
}

function hasEnded(update: Json): boolean {
  return ["completed", "failed"].includes(update.string("status") ?? "");
}

function describe(call: Json): Extract<ProviderEvent, { type: "tool" }> {
  const name = call.string("name") ?? call.string("title") ?? call.string("kind") ?? "tool";
  const detail = commandOf(call) ?? call.string("rawInput.member") ?? pathsOf(call)[0];
  return { type: "tool", name, detail: detail && !name.includes(detail) ? detail : undefined };
}
