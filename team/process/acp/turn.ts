/** One turn on an agent that speaks version 1 of the Agent Client Protocol. */
import { failure } from "../../../providers/adapter/failure.ts";
import { withoutSlashCommand } from "../../../providers/adapter/invocation.ts";
import type {
  AcpAgent,
  Host,
  Json,
  ProviderEvent,
  Session,
  Turn,
  Usage,
} from "../../../providers/contract.ts";
import { Connection, TurnFailed } from "./connection.ts";
import { PromptReader } from "./prompt_reader.ts";
import { configure, openSession } from "./session.ts";

export async function* runAcpTurn(
  host: Host,
  turn: Turn & { session?: Session },
  agent: AcpAgent,
): AsyncIterable<ProviderEvent> {
  const memo = turn.session?.memo;
  const spentUsd = turn.session ? host.parseJson(memo ?? "").number("spentUsd") : 0;
  const reader = new PromptReader(turn, spentUsd);
  const program = host.spawn({ args: agent.args, env: agent.env, keepStdinOpen: true });
  const connection = new Connection(program, reader);
  try {
    const session = yield* openSession(connection, turn, host.env);
    yield { type: "session", id: session.id };
    reader.model = yield* configure(connection, session, { ...turn, options: agent.options });

    // A session without a memo is new, or wasn't started by lmctl.
    const briefed = session.tookSystemPrompt || memo !== undefined;
    const prompt = [{ type: "text", text: promptText(turn, briefed) }];
    reader.sessionId = session.id;
    yield { type: "session", id: session.id, memo: memo ?? JSON.stringify({ spentUsd }) };
    const answer = yield* connection.request("session/prompt", { sessionId: session.id, prompt });
    yield* reader.endMessage();
    const usage = tokensOf(answer.at("usage"));
    if (usage) yield { type: "usage", usage, model: reader.model };
    yield outcome(answer.string("stopReason"), reader);
  } catch (thrown) {
    if (!(thrown instanceof TurnFailed)) throw thrown;
    yield* reader.endMessage();
    yield thrown.event;
  }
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
