/** Runs one turn of qwen and follows it to the end. Its stream has the form of claude's. */
import { ContextFolder } from "../adapter/context_folder.ts";
import { exitFailure, failure, withMessageKept } from "../adapter/failure.ts";
import { MessageStream } from "../adapter/message_stream.ts";
import type { Host, Json, ProviderEvent, Session, Turn, Usage } from "../contract.ts";
import { turnInvocation } from "./invocation.ts";
import { replySince, usageSince } from "./store.ts";

export async function* runQwen(
  turn: Turn,
  host: Host,
  session?: Session,
): AsyncGenerator<ProviderEvent> {
  const id = session?.id ?? crypto.randomUUID();
  const startedAt = Date.now();
  using folder = new ContextFolder(host, id);
  const invocation = turnInvocation(turn, host, folder);
  const args = [`${session ? "--resume" : "--session-id"}=${id}`, ...invocation.args];
  const qwen = host.spawn({ ...invocation, args });

  const stream = new MessageStream(requestTokens);
  let result: Json | undefined;
  for await (const line of qwen) {
    // An API error comes as something that the member said, and then again in the result.
    if (!line.string("message.content.0.text")?.startsWith("[API Error")) yield* stream.read(line);
    if (line.string("subtype") === "retry") yield retry(line.at("data"));
    if (line.string("type") !== "result") continue;
    result = line;
    break;
  }
  // The store is sure to be complete only once qwen has exited.
  const exit = await qwen.finish();
  const stored = { id, dir: turn.dir };
  const { usage, model } = await usageSince(startedAt, stored, host);
  yield { type: "usage", usage, model };
  if (!result) {
    // It exits without waiting for a full pipe, so a long reply can be lost on the way.
    const text = exit.code === 0 && await replySince(startedAt, stored, host);
    return yield text ? { type: "result", text, model } : exitFailure("qwen", exit);
  }
  for (const denial of result.list("permission_denials")) {
    yield stream.denied(denial.string("tool_use_id"));
  }
  if (result.boolean("is_error") === false) {
    // It differs from the first line's if a command started an empty session.
    yield { type: "session", id: result.string("session_id") ?? id };
    return yield { type: "result", text: result.string("result") ?? "", model };
  }
  const message = result.string("error.message") ?? result.string("subtype") ?? "It failed";
  yield withMessageKept(failure(message, NO_LOGIN.test(message) ? { kind: "auth_required" } : {}));
}

export const NO_LOGIN = /No auth type is selected|Missing API key|credentials (have )?expired/i;

function retry(data: Json): ProviderEvent {
  const seconds = Math.round((data.number("delayMs") ?? 0) / 1000);
  return { type: "retry", message: `attempt ${data.number("attempt")}, in ${seconds}s` };
}

/** Unlike claude's, its input includes the cached tokens. */
function requestTokens(usage: Json): Usage {
  return {
    inputTokens: usage.number("input_tokens"),
    outputTokens: usage.number("output_tokens"),
    cacheReadTokens: usage.number("cache_read_input_tokens"),
  };
}
