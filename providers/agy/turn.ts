/** Runs one turn of agy and follows it to the end. */
import { ContextFolder } from "../adapter/context_folder.ts";
import { exitFailure, failure } from "../adapter/failure.ts";
import { toolEvent } from "../adapter/tool_event.ts";
import { sumUsage } from "../adapter/usage.ts";
import type { Host, Json, ProviderEvent, Session, Turn, Usage } from "../contract.ts";
import { turnInvocation } from "./invocation.ts";

export async function* runAgy(
  turn: Turn,
  host: Host,
  session?: Session,
): AsyncGenerator<ProviderEvent> {
  using folder = new ContextFolder(host, session?.id ?? crypto.randomUUID());
  const agy = host.spawn(turnInvocation(turn, folder, session));
  const steps = new Steps();
  let model: string | undefined;
  for await (const line of agy) {
    // It would go on in a new session. The id in `init` shows that too, but later.
    if (line.stream === "stderr" && /^warning: conversation .* not found/.test(line.text)) {
      return yield failure(`It has no session "${session?.id}"`, { kind: "session_not_found" });
    }
    switch (line.string("event")) {
      case "init":
        model = line.string("init.model");
        yield { type: "session", id: line.string("conversation_id") ?? "" };
        break;
      case "step_update":
        yield* steps.read(line.at("step_update"), model);
        break;
      case "result":
        return yield* ending(line.at("result"), model);
    }
  }
  yield exitFailure("agy", await agy.finish());
}

/** The argument that says most about a tool call, best first. */
const TELLING = ["CommandLine", "TargetFile", "AbsolutePath", "Query", "Url", "ToolName"];

/** A step is reported as it starts, as its text grows and as it ends, always by its index. */
class Steps {
  readonly #texts = new Map<number | undefined, string>();
  readonly #calls = new Set<number | undefined>();
  /** The usage in the result covers the whole session, so a turn's is the sum of its steps'. */
  readonly #requests = new Map<number | undefined, Usage>();

  *read(step: Json, model?: string): Generator<ProviderEvent> {
    const index = step.number("step_index");
    if (step.string("step_type") === "agent_response") {
      const delta = step.string("text_delta") ?? "";
      const text = (this.#texts.get(index) ?? "") + delta;
      if (delta) yield { type: "delta", text: delta };
      this.#texts.set(index, text);
      if (step.string("state") === "DONE") yield { type: "text", text: text.trimEnd() };
    }
    const name = step.string("tool_name");
    if (name) {
      const call = toolEvent(name, step.at("tool_info.parameters"), TELLING);
      if (!this.#calls.has(index)) yield call;
      this.#calls.add(index);
      const refused = /\bdenied by\b|^Permission denied for /.test(
        step.string("tool_info.error.message") ?? "",
      );
      if (refused) yield { ...call, denied: true };
    }
    const input = step.number("usage.input_tokens");
    if (input === undefined) return;
    // Its input leaves out the cached tokens. Its output has the thinking in it.
    const cacheReadTokens = step.number("usage.cache_read_tokens");
    const inputTokens = input + (cacheReadTokens ?? 0);
    const outputTokens = step.number("usage.output_tokens");
    this.#requests.set(index, { inputTokens, outputTokens, cacheReadTokens });
    const usage = { ...sumUsage([...this.#requests.values()]), contextTokens: inputTokens };
    yield { type: "usage", usage, model };
  }
}

/** `status` says "SUCCESS" even for a turn that a denial or a time limit cut short. */
function* ending(result: Json, model?: string): Generator<ProviderEvent> {
  const denied = result.list("denied_actions")
    .map((action) => action.string("display_name") ?? action.string("action") ?? "tool");
  for (const name of denied) yield { type: "tool", name, denied: true };
  const text = result.string("response")?.trimEnd() ?? "";
  const status = result.string("finished_reason") || result.string("status");
  if (status !== "SUCCESS") {
    const error = result.at("error");
    const reason = error.string() ?? (error.value ? JSON.stringify(error.value) : undefined);
    yield failure(reason || `The turn ended early: ${status}`);
  } else if (!text && denied.length > 0) {
    const message = `It ended the turn without a reply when it was denied ${denied.join(", ")}`;
    yield failure(message, { kind: "access_denied" });
  } else {
    yield { type: "result", text, model };
  }
}
