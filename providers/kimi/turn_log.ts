import { LogTail } from "../adapter/log_tail.ts";
import { RequestTally, withCachedInput } from "../adapter/request_tally.ts";
import type { Host, Json, ProviderEvent } from "../contract.ts";
import { isMainLog, logsOf, modelOf } from "./store.ts";

/** Reads from a session's logs what kimi's protocol leaves out: tokens, retries and the outcome. */
export class TurnLog {
  model?: string;
  /** The row that says how the turn ended. */
  ending?: Json;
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
      this.model = modelOf(row) ?? this.model;
      if (type === "turn.ended") this.ending ??= row;
    }
  }

  #count(row: Json, main: boolean): ProviderEvent {
    const usage = withCachedInput({
      inputTokens: row.number("usage.inputOther"),
      outputTokens: row.number("usage.output"),
      cacheReadTokens: row.number("usage.inputCacheRead"),
      cacheWriteTokens: row.number("usage.inputCacheCreation"),
    });
    const side = !main || row.string("usageScope") !== "turn";
    return this.#tally.add(usage, { model: this.model, side });
  }
}
