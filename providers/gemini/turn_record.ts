/** What gemini has stored of the running turn. It prints usage only at the end, if at all. */
import { contentText, timestampOf } from "../adapter/native_store.ts";
import { sumUsage } from "../adapter/usage.ts";
import type { Host, Json, ProviderEvent, Session, Usage } from "../contract.ts";
import { lastModel, messagesOf } from "./store.ts";

type UsageEvent = Extract<ProviderEvent, { type: "usage" }>;

/** Each look reads the session's whole file. */
const LOOK_EVERY_MS = 2000;

export class TurnRecord {
  readonly #session: Session;
  readonly #host: Host;
  readonly #startedAt = Date.now();
  #lookedAt = 0;

  constructor(session: Session, host: Host) {
    this.#session = session;
    this.#host = host;
  }

  /** What the member's own requests have used, so that a budget can stop a long turn. */
  async *usageSoFar(): AsyncGenerator<UsageEvent> {
    if (Date.now() - this.#lookedAt >= LOOK_EVERY_MS) yield await this.#stored();
  }

  /** Takes the `stats` of the result, which count the router and subagents too. */
  async totalUsage(stats: Json): Promise<UsageEvent> {
    const { usage, model: asked } = await this.#stored();
    const served = stats.entries("models")
      .map(([name, used]) => ({ name, tokens: used.number("total_tokens") ?? 0 }))
      .filter(({ tokens }) => tokens > 0)
      .sort((a, b) => b.tokens - a.tokens);
    if (served.length === 0) return { type: "usage", usage };
    const all = tokens(stats.number("input_tokens"), stats.number("total_tokens"), stats);
    const model = (served.find(({ name }) => name === asked) ?? served[0]).name;
    return { type: "usage", usage: { ...usage, ...all }, model };
  }

  /** The usage and the result, if the turn came to a reply. */
  async ending(): Promise<ProviderEvent[] | undefined> {
    const last = (await this.#messages()).at(-1);
    if (last?.string("type") !== "gemini" || last.list("toolCalls").length > 0) return undefined;
    const text = contentText(last.at("content"));
    return text ? [await this.#stored(), { type: "result", text }] : undefined;
  }

  async #messages(): Promise<Json[]> {
    const messages = await messagesOf(this.#session, this.#host);
    return messages.filter((message) => (timestampOf(message) ?? 0) >= this.#startedAt);
  }

  async #stored(): Promise<UsageEvent> {
    const requests = (await this.#messages()).filter((message) => message.number("tokens.input"));
    this.#lookedAt = Date.now();
    const parts = requests.map((request) => request.at("tokens"))
      .map((used) => tokens(used.number("input"), used.number("total"), used));
    const usage = { ...sumUsage(parts), contextTokens: parts.at(-1)?.inputTokens };
    return { type: "usage", usage, model: lastModel(requests) };
  }
}

/** gemini's own figure for the output leaves out thinking, which is paid for as output. */
function tokens(input: number | undefined, total: number | undefined, counts: Json): Usage {
  return {
    inputTokens: input,
    outputTokens: input === undefined || total === undefined ? undefined : total - input,
    cacheReadTokens: counts.number("cached"),
  };
}
