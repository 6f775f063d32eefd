/** One turn on an agent that speaks version 1 of the Agent Client Protocol. */
import { failure } from "../../../providers/adapter/failure.ts";
import { withoutSlashCommand } from "../../../providers/adapter/invocation.ts";
import type {
  AcpAgent,
  Host,
  Json,
  ProviderEvent,
  ProviderProcess,
  Session,
  Turn,
  Usage,
} from "../../../providers/contract.ts";
import { connect, type Request, TurnFailed } from "./connection.ts";
import { PromptReader } from "./prompt_reader.ts";
import { configure, openSession } from "./session.ts";

export async function* runAcpTurn(
  host: Host,
  turn: Turn & { session?: Session },
  agent: AcpAgent,
): AsyncIterable<ProviderEvent> {
  const memo = turn.session?.memo;
  const spentUsd = turn.session ? host.parseJson(memo ?? "").number("spentUsd") : 0;
  const client = new AcpClient(host.spawn({ ...agent, keepStdinOpen: true }));
  try {
    const session = await openSession(client.request, turn, host.env);
    yield { type: "session", id: session.id };
    const reader = new PromptReader(turn, session.id, spentUsd);
    reader.model = await configure(client.request, session, { ...turn, options: agent.options });

    // A session without a memo is new, or wasn't started by lmctl.
    const briefed = session.tookSystemPrompt || memo !== undefined;
    const prompt = [{ type: "text", text: promptText(turn, briefed) }];
    yield { type: "session", id: session.id, memo: memo ?? JSON.stringify({ spentUsd }) };
    yield* client.prompt({ sessionId: session.id, prompt }, reader);
  } catch (thrown) {
    if (!(thrown instanceof TurnFailed)) throw thrown;
    yield thrown.event;
  }
}

/** A running agent, which takes any number of prompts, one at a time. */
class AcpClient {
  readonly request: Request;
  /** Unset between prompts, when an agent may replay the history of a session that it loads. */
  #running?: { reader: PromptReader; emit(events: Iterable<ProviderEvent>): void };

  constructor(program: ProviderProcess) {
    this.request = connect(program, {
      update: (params) => this.#running?.emit(this.#running.reader.update(params)),
      permit: (params) => {
        const { outcome, denial } = this.#running?.reader.permit(params) ?? {};
        if (denial) this.#running?.emit([denial]);
        return outcome ?? { outcome: "cancelled" };
      },
    });
  }

  prompt(params: object, reader: PromptReader): AsyncIterable<ProviderEvent> {
    return new ReadableStream({
      start: async (queue) => {
        const emit = (events: Iterable<ProviderEvent>): void => {
          for (const event of events) queue.enqueue(event);
        };
        this.#running = { reader, emit };
        const answer = await this.request("session/prompt", params).catch((failed) => failed);
        this.#running = undefined;
        emit(reader.endMessage());
        emit(answer instanceof TurnFailed ? [answer.event] : ending(answer, reader));
        queue.close();
      },
      cancel: () => this.#running = undefined,
    });
  }
}

function* ending(answer: Json, reader: PromptReader): Generator<ProviderEvent> {
  const usage = tokensOf(answer.at("usage"));
  if (usage) yield { type: "usage", usage, model: reader.model };
  yield outcome(answer.string("stopReason"), reader);
}

function promptText({ text, systemPrompt }: Turn, briefed: boolean): string {
  if (!briefed && !text.includes(systemPrompt)) return `${systemPrompt}\n\n${text}`;
  return withoutSlashCommand(text);
}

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

const STOPS: Partial<Record<string, string>> = {
  // Some agents end a turn this way when their request to the model failed.
  end_turn: "it ended the turn without saying or doing anything",
  max_tokens: "the model ran out of tokens before it finished",
  max_turn_requests: "it reached its limit of model requests for one turn",
  refusal: "it refused to go on",
  cancelled: "it cancelled the turn",
};

function outcome(reason: string | undefined, reader: PromptReader): ProviderEvent {
  const { reply: text, model, calledTools } = reader;
  if (reason === "end_turn" && (text || calledTools)) return { type: "result", text, model };
  const message = STOPS[reason ?? ""] ?? `it stopped before it finished (${reason ?? "no reason"})`;
  return failure(message, { kind: reason === "cancelled" ? "interrupted" : "provider_error" });
}
