import { failure, withMessageKept } from "../adapter/failure.ts";
import { LogTail } from "../adapter/log_tail.ts";
import { RequestTally, withCachedInput } from "../adapter/usage.ts";
import type { Ending, SessionLog } from "../adapter/session_log.ts";
import type { Host, Json, ProviderEvent } from "../contract.ts";
import { isMainLog, logsOf, modelOf } from "./store.ts";

/** Reads from a session's logs what kimi's protocol leaves out: tokens, retries and the outcome. */
export class TurnLog implements SessionLog {
  #model?: string;
  /** The row that says how the turn ended. */
  #ended?: Json;
  readonly #tail: LogTail;
  readonly #tally = new RequestTally();

  constructor(id: string, host: Host) {
    this.#tail = new LogTail(() => logsOf(id, host), host);
  }

  *newEvents(): Generator<ProviderEvent> {
    for (const { path, row } of this.#tail.news()) {
      const [type, main] = [row.string("type"), isMainLog(path)];
      if (type === "usage.record") yield this.#count(row, main);
      if (type === "turn.step.retrying") {
        yield { type: "retry", message: row.string("errorMessage") ?? "the request failed" };
      }
      if (!main) continue;
      this.#model = modelOf(row) ?? this.#model;
      // The end of an interrupted turn may be written only after the next one has been sent.
      if (type === "turn.ended" && row.string("reason") !== "cancelled") this.#ended ??= row;
    }
  }

  /** It gives a command's exit code only in words, and only if the command failed. */
  replace(event: ProviderEvent): ProviderEvent {
    if (event.type !== "tool_result") return event;
    const code = /Command failed with exit code: (\d+)\.\W*$/.exec(event.output)?.[1];
    return code ? { ...event, exitCode: Number(code) } : event;
  }

  isComplete(said: Ending): boolean {
    // What an interrupted turn had used is in the log too, and may not be written yet.
    const isInterrupted = said.type === "failure" && said.kind === "interrupted";
    return this.#ended !== undefined || (isExplained(said) && !isInterrupted);
  }

  /** kimi 2.1.0 answers `end_turn` for a failed turn too. Only its log tells them apart. */
  ending(said: Ending): ProviderEvent {
    if (isExplained(said)) return said;
    const error = this.#ended?.string("error.message");
    const status = this.#ended?.number("error.details.statusCode");
    if (error) return status ? withMessageKept(failure(error, { status })) : failure(error);
    if (said.type !== "result") return said;
    if (this.#ended?.string("reason") === "completed") return { ...said, model: this.#model };
    return failure("its log doesn't show that the turn finished");
  }

  #count(row: Json, main: boolean): ProviderEvent {
    const usage = withCachedInput({
      inputTokens: row.number("usage.inputOther"),
      outputTokens: row.number("usage.output"),
      cacheReadTokens: row.number("usage.inputCacheRead"),
      cacheWriteTokens: row.number("usage.inputCacheCreation"),
    });
    const side = !main || row.string("usageScope") !== "turn";
    return this.#tally.add(usage, { model: this.#model, side });
  }
}

function isExplained(said: Ending): boolean {
  return said.type === "failure" && said.kind !== "provider_error";
}
