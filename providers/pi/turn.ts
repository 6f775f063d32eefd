/** Drives pi through one turn, over its RPC protocol. */
import { exitFailure, failure } from "../adapter/failure.ts";
import { withoutSlashCommand } from "../adapter/invocation.ts";
import { contentText } from "../adapter/native_store.ts";
import { mayChange, mayRun } from "../adapter/permit.ts";
import { RequestTally, withCachedInput } from "../adapter/request_tally.ts";
import { wrongFolder } from "../adapter/session_folder.ts";
import { toolEvent } from "../adapter/tool_event.ts";
import type { Host, Json, ProviderEvent, ResumedTurn, Turn, Usage } from "../contract.ts";
import { PERMISSION_TITLE, turnInvocation } from "./invocation.ts";
import { findSession, modelOf } from "./store.ts";

export function launch(turn: Turn, host: Host): AsyncGenerator<ProviderEvent> {
  return runPi(turn, host, []);
}

/** By file, since pi matches an id by its prefix and offers to fork one from another folder. */
export async function* resume(turn: ResumedTurn, host: Host): AsyncGenerator<ProviderEvent> {
  const path = findSession(turn.session, host);
  if (!path) return yield failure(`no session found with the id "${turn.session.id}"`);
  for await (const header of host.readJsonLines(path)) {
    const refusal = wrongFolder(turn.session, header.string("cwd"));
    if (refusal) return yield refusal;
    break;
  }
  yield* runPi(turn, host, ["--session", path]);
}

async function* runPi(turn: Turn, host: Host, session: string[]): AsyncGenerator<ProviderEvent> {
  const pi = host.spawn(turnInvocation(turn, host, session));
  const send = (command: object): void => pi.write(`${JSON.stringify(command)}\n`);
  const tally = new RequestTally();
  let contextWindow: number | undefined, last: Json | undefined;
  send({ type: "get_state" });
  for await (const line of pi) {
    if (line.boolean("success") === false && line.string("type") === "response") {
      return yield failure(line.string("error") ?? "it refused the message");
    }
    switch (line.string("command") ?? line.string("type")) {
      case "get_state":
        contextWindow = line.number("data.model.contextWindow");
        yield {
          type: "session",
          id: line.string("data.sessionId") ?? "",
          memo: line.string("data.sessionFile"),
        };
        send({ type: "prompt", message: withoutSlashCommand(turn.text) });
        break;
      case "prompt":
        if (line.string("data.disposition") !== "handled") break;
        return yield failure("one of its extensions took the message before the model saw it");
      case "message_end":
        if (line.string("message.role") !== "assistant") break;
        last = line;
        yield { type: "text", text: contentText(line.at("message.content")) };
        if (!line.number("message.usage.totalTokens")) break;
        yield tally.add({ ...tokens(line.at("message.usage")), contextWindow }, {
          model: modelOf(line),
        });
        break;
      case "compaction_end":
        yield tally.add(tokens(line.at("result.usage")), { side: true });
        break;
      case "tool_execution_start": {
        const call = toolEvent(line.string("toolName"), line.at("args"));
        const removed = turn.access === "read" && ["bash", "edit", "write"].includes(call.name);
        yield { ...call, denied: removed };
        break;
      }
      case "extension_ui_request":
        send({ type: "extension_ui_response", id: line.string("id"), ...yield* answer(line) });
        break;
      case "auto_retry_start": {
        const message = line.string("errorMessage") ?? "the request failed";
        // It goes by an error's words, and so may retry what can't get better.
        const { kind } = failure(message);
        if (kind === "auth_required" || kind === "model_unavailable") return yield failure(message);
        yield { type: "retry", message };
        break;
      }
      case "agent_settled":
        return yield outcome(last);
    }
  }
  const ended = exitFailure("pi", await pi.finish());
  yield /Model ".*" not found/.test(ended.message)
    ? { ...ended, kind: "model_unavailable" }
    : ended;

  /** Nobody is there for the questions of the user's own extensions. */
  function* answer(request: Json): Generator<ProviderEvent, object> {
    if (request.string("title") !== PERMISSION_TITLE) return { cancelled: true };
    const call = host.parseJson(request.string("message") ?? "");
    const confirmed = isGranted(turn, call);
    if (!confirmed) yield { ...toolEvent(call.string("tool"), call), denied: true };
    return { confirmed };
  }
}

function isGranted(turn: Turn, call: Json): boolean {
  const path = call.string("path");
  if (path === undefined) return mayRun(turn, call.string("command") ?? "");
  // pi drops a leading `@`, and takes a URL for a path.
  return !/^(@|file:)/.test(path) && mayChange(turn, path);
}

/** Failed attempts end in a message too, so only the last one counts. */
function outcome(last: Json | undefined): ProviderEvent {
  const reason = last?.string("message.stopReason");
  if (last && reason === "stop") {
    return { type: "result", text: contentText(last.at("message.content")), model: modelOf(last) };
  }
  const error = last?.string("message.errorMessage");
  return failure(error ?? `it stopped before it finished (${reason ?? "no answer"})`);
}

function tokens(usage: Json): Usage {
  return withCachedInput({
    inputTokens: usage.number("input"),
    outputTokens: usage.number("output"),
    cacheReadTokens: usage.number("cacheRead"),
    cacheWriteTokens: usage.number("cacheWrite"),
    // It says 0 for a model whose price it doesn't know.
    costUsd: usage.number("cost.total") || undefined,
  });
}
