/** Follows a running hermes to the end of its turn. */
import { exitFailure, failure } from "../adapter/failure.ts";
import { withCachedInput } from "../adapter/usage.ts";
import { type ToolEvent, toolEvent } from "../adapter/tool_event.ts";
import type { Host, Json, ProviderEvent, Session, Turn } from "../contract.ts";
import { turnInvocation } from "./invocation.ts";

/** All that its result says when it can't start. The cause is printed as plain text. */
const NO_START = "credentials or agent init failed";
const NOTICES_KEPT = 2000;

export async function* runHermes(
  turn: Turn,
  host: Host,
  session?: Session,
): AsyncGenerator<ProviderEvent> {
  const hermes = host.spawn(turnInvocation(turn, session));
  const calls = new Map<string | undefined, ToolEvent>();
  let said = "", notices = "";
  for await (const line of hermes) {
    const type = line.string("type");
    const call = line.string("tool_call_id") ?? line.string("name");
    if (line.stream === "stderr" && EMPTY_SESSION.test(line.text)) {
      return yield failure(line.text, { kind: "session_not_found" });
    }
    if (line.stream === "stdout" && !type) {
      notices = `${notices}\n${line.text}`.slice(-NOTICES_KEPT);
    }
    if (type === "text") {
      said += line.string("text") ?? "";
      yield { type: "delta", text: line.string("text") ?? "" };
    }
    if (type === "tool_use" || type === "result") {
      yield { type: "text", text: said.trim() };
      said = "";
    }
    // Compressing the context moves a session to a new id. An unknown id never starts a new one.
    const id = line.string("session_id");
    if (id) yield { type: "session", id, moved: true };
    if (type === "tool_use") {
      const event = toolEvent(line.string("name"), line.at("input"));
      calls.set(call, event);
      yield event;
    }
    if (type === "tool_result" && DENIED.test(line.string("output") ?? "")) {
      yield { type: "tool", name: "tool", ...calls.get(call), denied: true };
    }
    if (type !== "result") continue;
    if (line.number("tokens.total")) yield usageOf(line.at("tokens"));
    const [text = "", error] = [line.string("text"), line.string("error")];
    // The two outputs are read side by side, so an earlier line of stderr may not be in yet.
    const { stderr } = await hermes.finish();
    const empty = EMPTY_SESSION.exec(stderr);
    if (empty) return yield failure(empty[0], { kind: "session_not_found" });
    if (line.number("exit_code") === 0) return yield { type: "result", text };
    if (error === NO_START) return yield noStart(`${notices}\n${stderr}`);
    return yield error ? failure(error) : unfinished(text);
  }
  const exit = await hermes.finish();
  const ended = exitFailure("hermes", { ...exit, stderr: `${notices}\n${exit.stderr}` });
  yield NO_LOGIN.test(ended.message) ? { ...ended, kind: "auth_required" } : ended;
}

const EMPTY_SESSION = /^Session \S+ found but has no messages.*/m;
const DENIED = /^\{.*"error": "(BLOCKED|Write denied)/;
const NO_LOGIN = /no inference provider|no API key|credentials|hermes (auth|login|setup)/i;

function noStart(output: string): ProviderEvent {
  const cause = output.replace(/^session_id: .*$/m, "").trim();
  const found = failure(cause || NO_START);
  const login = found.kind === "provider_error" && NO_LOGIN.test(cause);
  return login ? { ...found, kind: "auth_required" } : found;
}

/** The text is the model's, so its words say nothing about the kind. */
function unfinished(text: string): ProviderEvent {
  return failure(`it stopped before it finished${text && `: ${text}`}`, { kind: "provider_error" });
}

/** The counts start at zero in each process. */
function usageOf(tokens: Json): ProviderEvent {
  const usage = withCachedInput({
    inputTokens: tokens.number("input"),
    outputTokens: tokens.number("output"),
    cacheReadTokens: tokens.number("cache_read"),
    cacheWriteTokens: tokens.number("cache_write"),
  });
  return { type: "usage", usage };
}
