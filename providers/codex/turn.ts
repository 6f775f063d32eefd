/** Runs one turn of `codex exec` and follows it to the end. */
import { classify, exitFailure, failure } from "../adapter/failure.ts";
import type { Host, Json, ProviderEvent, Session, Turn } from "../contract.ts";
import { headlessInvocation } from "./invocation.ts";
import { RolloutWatch } from "./rollout_watch.ts";

export async function* execTurn(
  turn: Turn,
  host: Host,
  session?: Session,
): AsyncGenerator<ProviderEvent> {
  // codex takes anything else for a session's name, and starts a new session if none has it.
  if (session && !UUID.test(session.id)) {
    return yield failure(`"${session.id}" is not a codex session id`, {
      kind: "session_not_found",
    });
  }
  let rollout = session && new RolloutWatch(session.id, host, true);
  const codex = host.spawn(await headlessInvocation(turn, host, session));
  let reply = "";
  let ending: ProviderEvent | undefined;
  let total: Json | undefined;
  for await (const line of codex) {
    const type = line.string("type");
    const id = line.string("thread_id");
    if (type === "thread.started" && id) {
      rollout ??= new RolloutWatch(id, host);
      yield { type: "session", id };
    }
    if (rollout) yield* rollout.news();
    const event = progress(line);
    if (event?.type === "text") reply = event.text;
    // codex has renewed its token by the time that it reports a 401, so more tries are futile.
    if (event?.type === "retry" && classify(event.message) === "auth_required") {
      return yield failure(event.message.replace(/^Reconnecting.*?\((.*)\)$/s, "$1"));
    }
    if (event) yield event;
    if (type === "turn.completed") {
      ending = { type: "result", text: reply };
      total = line.at("usage");
    }
    if (type === "turn.failed") ending = turnFailure(line.string("error.message") ?? "It failed");
    if (ending) break;
  }
  // The rollout is sure to be complete only once codex has exited.
  const exit = await codex.finish();
  if (rollout) yield* rollout.news();
  if (rollout && total) yield* rollout.settle(total, session);
  if (ending?.type === "result") ending.model = rollout?.model;
  yield ending ?? exitFailure("codex", exit);
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

function progress(line: Json): ProviderEvent | undefined {
  const item = line.at("item");
  const message = line.string("message") ?? "";
  switch (`${line.string("type")} ${item.string("type") ?? ""}`.trim()) {
    // Any other error is a warning, or comes again in `turn.failed`.
    case "error":
      return message.startsWith("Reconnecting") ? { type: "retry", message } : undefined;
    case "item.completed agent_message":
      return { type: "text", text: item.string("text") ?? "" };
    case "item.started command_execution": {
      const detail = item.string("command")?.replace(/^\S+ -l?c (['"]?)(.*)\1$/s, "$2");
      return { type: "tool", name: "shell", detail };
    }
    case "item.started mcp_tool_call": {
      const name = `mcp__${item.string("server")}__${item.string("tool")}`;
      return { type: "tool", name, detail: item.string("arguments.member") };
    }
    case "item.completed file_change": {
      const detail = item.list("changes").map((change) => change.string("path")).join(", ");
      return { type: "tool", name: "apply_patch", detail };
    }
    case "item.completed web_search":
      return { type: "tool", name: "web_search", detail: item.string("query") };
  }
}

function turnFailure(message: string): ProviderEvent {
  const keyIsUnset = message.startsWith("Missing environment variable");
  return failure(message, keyIsUnset ? { kind: "auth_required" } : {});
}
