/** Follows dsh, running lmctl's driver, to the end of its turn. */
import { exitFailure, failure } from "../adapter/failure.ts";
import { mayChange, mayRun } from "../adapter/permit.ts";
import { RequestTally, withCachedInput } from "../adapter/usage.ts";
import { wrongFolder } from "../adapter/session_folder.ts";
import { toolEvent } from "../adapter/tool_event.ts";
import type { FailureKind, Host, Json, ProviderEvent, Session, Turn, Usage } from "../contract.ts";
import { REFUSAL, turnInvocation } from "./invocation.ts";
import { modelOf, textOf } from "./store.ts";

interface Call {
  name?: string;
  input: Json;
}

export async function* runDsh(
  turn: Turn,
  host: Host,
  session?: Session,
): AsyncGenerator<ProviderEvent> {
  const dsh = host.spawn(turnInvocation(turn, host, session));
  const tally = new RequestTally();
  const calls = new Map<string | undefined, Call>();
  let text = "", model: string | undefined, ending: Json | undefined;
  for await (const line of dsh) {
    const [data, side] = [line.at("data"), line.boolean("side")];
    switch (line.string("type")) {
      case "session": {
        const refusal = session && wrongFolder(session, line.string("cwd"));
        if (refusal) return yield refusal;
        yield { type: "session", id: line.string("id") ?? "" };
        dsh.write("true\n");
        break;
      }
      case "assistant/message":
        if (!side) model = modelOf(line) ?? model;
        if (!side && textOf(data.at("message"))) {
          yield { type: "text", text: text = textOf(data.at("message")) };
        }
        yield tally.add(tokens(data.at("usage")), { model, side });
        break;
      case "compaction/summary":
        yield tally.add(tokens(data.at("usage")), { side: true });
        break;
      case "tool/call": {
        const input = host.parseJson(data.string("arguments") ?? "");
        calls.set(data.string("callId"), { name: data.string("name"), input });
        yield toolEvent(data.string("name"), input);
        break;
      }
      case "approval": {
        const granted = !side && mayLeaveSandbox(turn, calls.get(data.string("callId")));
        dsh.write(granted ? '"allowed-once"\n' : '"rejected"\n');
        break;
      }
      case "tool/result": {
        const call = calls.get(data.string("message.source.callId"));
        const said = textOf(data.at("message.content.0"));
        if (!call || !DENIED.test(said) && !said.endsWith(REFUSAL)) break;
        yield { ...toolEvent(call.name, call.input), denied: true };
        break;
      }
      case "llm/retry":
        yield { type: "retry", message: data.string("failure.message") ?? "the request failed" };
        break;
      case "turn/end":
        if (!side) ending = data.at("reason");
        break;
      case "done":
        yield { type: "usage", usage: { contextWindow: line.number("window") } };
        if (ending?.string("kind") === "completed") return yield { type: "result", text, model };
        return yield unfinished(ending);
      case "error": {
        const message = line.string("message") ?? "";
        const unknown = /^session ".*" not found/.test(message);
        return yield failure(message, { kind: unknown ? "session_not_found" : undefined });
      }
    }
  }
  yield exitFailure("dsh", await dsh.finish());
}

const DENIED =
  /^(Error: )?(\[sandbox: file access denied|the user rejected escalating|lmctl's sandbox doesn't)/m;

const KINDS: Partial<Record<string, FailureKind>> = {
  AUTH: "auth_required",
  MISSING_CREDENTIAL: "auth_required",
  RATE_LIMIT: "upstream_throttled",
  QUOTA: "upstream_throttled",
  NO_ADAPTER: "model_unavailable",
  UNKNOWN_MODEL: "model_unavailable",
};

/** The sandbox has one writable folder. The model may ask to repeat a call without it. */
function mayLeaveSandbox(turn: Turn, call: Call | undefined): boolean {
  if (call?.name === "bash") {
    const folder = call.input.string("workdir") ?? turn.dir;
    return !turn.sandbox && mayChange(turn, folder) &&
      mayRun(turn, call.input.string("command") ?? "");
  }
  const path = (call?.name === "write" || call?.name === "edit") && call.input.string("file_path");
  return path ? mayChange(turn, path) : false;
}

function unfinished(reason: Json | undefined): ProviderEvent {
  const stopped = `it stopped before it finished (${reason?.string("kind") ?? "no reason given"})`;
  return failure(reason?.string("error.message") ?? stopped, {
    kind: KINDS[reason?.string("error.code") ?? ""],
    status: reason?.number("error.status"),
  });
}

function tokens(usage: Json): Usage {
  return withCachedInput({
    inputTokens: usage.number("inputTokens"),
    outputTokens: usage.number("outputTokens"),
    cacheReadTokens: usage.number("cacheReadTokens"),
    cacheWriteTokens: usage.number("cacheWriteTokens"),
  });
}
