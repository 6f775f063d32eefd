/** Follows a running copilot to the end of its turn. */
import { exitFailure, type Failure, failure } from "../adapter/failure.ts";
import { LogTail } from "../adapter/log_tail.ts";
import { RequestTally } from "../adapter/request_tally.ts";
import { type ToolEvent, toolEvent } from "../adapter/tool_event.ts";
import type { FailureKind, Host, Json, ProviderEvent, Session, Turn } from "../contract.ts";
import { turnInvocation } from "./invocation.ts";
import { fromSubagent, logPath } from "./store.ts";

export async function* runCopilot(
  turn: Turn,
  host: Host,
  session?: Session,
): AsyncGenerator<ProviderEvent> {
  const id = session?.id ?? crypto.randomUUID();
  // The output has no token counts, but the session's log does.
  const log = new LogTail(() => [logPath(id, host)], host);
  const tally = new RequestTally();
  const calls = new Map<string | undefined, ToolEvent>();
  // `--session-id` would also resume, but start an empty session for an unknown id.
  const copilot = host.spawn(
    turnInvocation(turn, host, `--${session ? "resume" : "session-id"}=${id}`),
  );
  let text = "", model: string | undefined, error: Failure | undefined;
  for await (const line of copilot) {
    const [type, data] = [line.string("type"), line.at("data")];
    if (type === "result") await copilot.finish();
    if (!type?.endsWith("_delta")) yield* usageIn(log, tally);
    switch (type) {
      case "user.message":
        yield { type: "session", id };
        break;
      case "assistant.message":
        if (fromSubagent(line)) break;
        error = undefined;
        model = data.string("model") ?? model;
        text = data.string("content") || text;
        yield { type: "text", text: data.string("content") ?? "" };
        break;
      case "tool.execution_start": {
        const call = toolEvent(data.string("toolName"), data.at("arguments"));
        calls.set(data.string("toolCallId"), call);
        yield call;
        break;
      }
      case "tool.execution_complete": {
        const call = calls.get(data.string("toolCallId"));
        const removed = turn.access === "read" && NO_TOOL.test(data.string("error.message") ?? "");
        const denied = removed || data.string("error.code") === "denied";
        if (call && denied) yield { ...call, denied };
        break;
      }
      case "model.call_failure":
        if (isRetried(data)) yield { type: "retry", message: requestError(data, host) };
        break;
      case "session.error":
        error = failure(data.string("message") ?? "error", {
          kind: KINDS[data.string("errorType") ?? ""],
          status: data.number("statusCode"),
        });
        break;
      case "result":
        yield { type: "session", id: line.string("sessionId") ?? id };
        if (error) return yield error;
        if (line.number("exitCode") === 0 && model) return yield { type: "result", text, model };
    }
  }
  const ended = error ?? exitFailure("copilot", await copilot.finish());
  yield {
    ...ended,
    kind: BY_WORDS.find(([words]) => words.test(ended.message))?.[1] ?? ended.kind,
  };
}

const NO_TOOL = /^Tool '.*' does not exist/;

const KINDS: Partial<Record<string, FailureKind>> = {
  authentication: "auth_required",
  rate_limit: "upstream_throttled",
  quota: "upstream_throttled",
};

const BY_WORDS: [RegExp, FailureKind][] = [
  [/No session, task, or name matched/, "session_not_found"],
  [/No authentication information found/, "auth_required"],
];

function* usageIn(log: LogTail, tally: RequestTally): Generator<ProviderEvent> {
  for (const { row } of log.news()) {
    if (row.string("type") !== "session.usage_record") continue;
    const used = row.at("data.usage");
    const side = fromSubagent(row) || used.string("interactionType") !== "conversation-agent";
    yield tally.add({
      inputTokens: used.number("inputTokens"),
      outputTokens: used.number("outputTokens"),
      cacheReadTokens: used.number("cacheReadTokens"),
      cacheWriteTokens: used.number("cacheWriteTokens"),
      contextWindow: used.number("maxPromptTokens"),
    }, { model: used.string("model"), side });
  }
}

function isRetried(data: Json): boolean {
  const status = data.number("statusCode");
  return status === undefined || status === 429 || status >= 500;
}

function requestError(data: Json, host: Host): string {
  const body = data.string("errorMessage") ?? "the request failed";
  const status = data.number("statusCode");
  return `${host.parseJson(body).string("message") ?? body}${status ? ` (HTTP ${status})` : ""}`;
}
