import { mayLeaveProcess } from "../adapter/live_program.ts";
import { failure } from "../adapter/failure.ts";
import { contentText } from "../adapter/native_store.ts";
import { RequestTally, withCachedInput } from "../adapter/usage.ts";
import { toolEvent } from "../adapter/tool_event.ts";
import type { Access, Failure, Json, ProviderEvent, Usage } from "../contract.ts";
import { modelOf } from "./store.ts";

/** Makes events of what pi prints during one turn. */
export class TurnReader {
  /** Set when the turn can't succeed, though pi may not have ended it. */
  failure?: Failure;
  leftJobRunning = false;
  readonly #access: Access;
  readonly #tally = new RequestTally();
  #contextWindow?: number;
  /** The end of the model's latest message. */
  #last?: Json;

  constructor(access: Access) {
    this.#access = access;
  }

  *read(line: Json): Generator<ProviderEvent> {
    const kind = line.string("command") ?? line.string("type");
    if (line.boolean("success") === false && (kind === "get_state" || kind === "prompt")) {
      this.failure = failure(line.string("error") ?? "it refused the message");
      return;
    }
    switch (kind) {
      case "get_state":
        this.#contextWindow = line.number("data.model.contextWindow");
        return yield {
          type: "session",
          id: line.string("data.sessionId") ?? "",
          memo: line.string("data.sessionFile"),
        };
      case "prompt":
        if (line.string("data.disposition") !== "handled") return;
        this.failure = failure("one of its extensions took the message before the model saw it");
        return;
      case "message_update":
        if (line.string("assistantMessageEvent.type") !== "text_delta") return;
        return yield { type: "delta", text: line.string("assistantMessageEvent.delta") ?? "" };
      case "message_end":
        return yield* this.#message(line);
      case "compaction_end":
        return yield this.#tally.add(tokens(line.at("result.usage")), { side: true });
      case "tool_execution_start": {
        const call = toolEvent(line.string("toolName"), line.at("args"));
        const removed = this.#access === "read" && ["bash", "edit", "write"].includes(call.name);
        this.leftJobRunning ||= mayLeaveProcess(line.string("args.command") ?? "");
        return yield { ...call, denied: removed };
      }
      case "tool_execution_end":
        if (line.string("toolName") === "bash") yield commandResult(line);
        return;
      case "auto_retry_start": {
        const error = failure(line.string("errorMessage") ?? "the request failed");
        // It goes by an error's words, and so may retry what can't get better.
        if (["auth_required", "model_unavailable"].includes(error.kind)) this.failure = error;
        else yield { type: "retry", message: error.message };
      }
    }
  }

  /** Failed attempts end in a message too, so only the last one counts. */
  ending(interrupted: boolean): ProviderEvent {
    const last = this.#last;
    const reason = last?.string("message.stopReason");
    if (last && reason === "stop") {
      return {
        type: "result",
        text: contentText(last.at("message.content")),
        model: modelOf(last),
      };
    }
    if (interrupted) return failure("it was interrupted", { kind: "interrupted" });
    const error = last?.string("message.errorMessage");
    return failure(error ?? `it stopped before it finished (${reason ?? "no answer"})`);
  }

  *#message(line: Json): Generator<ProviderEvent> {
    // A reply that came before a steering text doesn't answer it.
    if (line.string("message.role") === "user") this.#last = undefined;
    if (line.string("message.role") !== "assistant") return;
    this.#last = line;
    yield { type: "text", text: contentText(line.at("message.content")) };
    if (!line.number("message.usage.totalTokens")) return;
    const usage = { ...tokens(line.at("message.usage")), contextWindow: this.#contextWindow };
    yield this.#tally.add(usage, { model: modelOf(line) });
  }
}

function commandResult(line: Json): ProviderEvent {
  const said = contentText(line.at("result.content"));
  if (!line.boolean("isError")) return { type: "tool_result", exitCode: 0, output: said };
  const exited = /\n{0,2}Command exited with code (\d+)$/.exec(said);
  if (!exited) return { type: "tool_result", output: said };
  return { type: "tool_result", exitCode: Number(exited[1]), output: said.slice(0, exited.index) };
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
