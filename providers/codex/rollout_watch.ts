/**
 * Reads a session's rollout file as it grows, for what `codex exec` doesn't print: the model, the
 * usage of this turn alone, the context size, the usage windows, and the calls that the sandbox stopped.
 */
import { withMessageKept } from "../adapter/failure.ts";
import { LogTail } from "../adapter/log_tail.ts";
import { contentText } from "../adapter/native_store.ts";
import type { Host, Json, ProviderEvent, Session, Usage } from "../contract.ts";
import { paidBy } from "./settings.ts";
import { findRollout } from "./store.ts";
import { growth, limitWindows, tokens } from "./usage.ts";

export class RolloutWatch {
  /** The model that the turn asked for. codex doesn't record the one that answered. */
  model?: string;
  /** The type of the error that ended the turn. */
  errorInfo?: Json;
  readonly #id: string;
  readonly #host: Host;
  readonly #tail: LogTail;
  #usage: Usage = {};
  #hasMessage = false;
  /** The latest tool call, until codex reports that it ran without being stopped. */
  #unstarted?: Json;

  /** Passes over the earlier turns of a session that is `resumed`. */
  constructor(id: string, host: Host, resumed = false) {
    this.#id = id;
    this.#host = host;
    let path = resumed ? findRollout(id, host) : undefined;
    const earlier = path ? [path] : [];
    const paths = (): string[] => {
      path ??= findRollout(id, host);
      return path ? [path] : [];
    };
    this.#tail = new LogTail(paths, host, earlier);
  }

  /** The events for the rows written since the last call. */
  *news(): Generator<ProviderEvent> {
    const before = this.#usage;
    for (const { row } of this.#tail.news()) yield* this.#read(row);
    if (this.#usage !== before) yield { type: "usage", usage: this.#usage, model: this.model };
  }

  /** The same without the usage, which the server tells sooner. */
  newsButUsage(): Iterable<ProviderEvent> {
    return this.news().filter((event) => event.type !== "usage");
  }

  /** A turn's last event, which says so if it is a failure after the message was stored. */
  withMessageKept(ending: ProviderEvent): ProviderEvent {
    if (!this.#hasMessage) return ending;
    const isLoggedOut = ending.type === "failure" && ending.kind === "auth_required";
    return isLoggedOut ? { ...ending, messageKept: true } : withMessageKept(ending);
  }

  /**
   * Takes the session's total at the end of a turn. Where the rollout told nothing (an older codex,
   * or a compressed file), the turn's usage is what the total has grown by.
   */
  *settle(total: Json, session?: Session): Generator<ProviderEvent> {
    yield { type: "session", id: this.#id, memo: JSON.stringify(total.value) };
    if (this.#usage.inputTokens !== undefined || session && !session.memo) return;
    const usage = growth(tokens(total), tokens(this.#host.parseJson(session?.memo ?? "")));
    yield { type: "usage", usage, model: this.model };
  }

  *#read(row: Json): Generator<ProviderEvent> {
    const payload = row.at("payload");
    switch (payload.string("type") ?? row.string("type")) {
      case "turn_context":
        this.model = payload.string("model");
        break;
      case "token_usage_record":
        this.#usage = {
          ...this.#usage,
          ...tokens(payload.at("turn_token_usage")),
          contextTokens: payload.number("usage.input_tokens"),
          paidBy: paidBy(this.#host.env),
        };
        break;
      case "token_count": {
        const contextWindow = payload.number("info.model_context_window");
        if (contextWindow) this.#usage = { ...this.#usage, contextWindow };
        yield* limitWindows(payload.at("rate_limits"));
        break;
      }
      case "task_complete":
        this.errorInfo = payload.at("error.codex_error_info");
        break;
      case "function_call":
      case "custom_tool_call":
        this.#unstarted = payload;
        break;
      case "item_completed":
        if (!wasStoppedBySandbox(payload.at("item"))) this.#unstarted = undefined;
        this.#hasMessage ||= payload.string("item.type") === "UserMessage";
        break;
      case "function_call_output":
      case "custom_tool_call_output": {
        const refusal = this.#unstarted && REFUSAL.exec(contentText(payload.at("output")));
        if (refusal) yield this.#denied(refusal[0]);
      }
    }
  }

  #denied(refusal: string): ProviderEvent {
    if (refusal.startsWith("patch")) return { type: "tool", name: "apply_patch", denied: true };
    // JSON arguments, or in code mode a script that holds them.
    const call = this.#unstarted?.string("arguments") ?? this.#unstarted?.string("input") ?? "";
    const quoted = /\bcmd"?: ?("(?:[^"\\]|\\.)*")/.exec(call)?.[1] ?? "";
    const detail = this.#host.parseJson(quoted).string();
    return { type: "tool", name: "shell", detail, denied: true };
  }
}

/** codex 0.177 reports no item for such a command if it ends at once, but does for a slower one. */
function wasStoppedBySandbox(item: Json): boolean {
  return item.string("status") === "failed" &&
    /read-only file system/i.test(item.string("aggregated_output") ?? "");
}

/** A patch that the person rejected is reported with the answer. */
const REFUSAL =
  /patch rejected(?! by user$)|read-only file system|operation not permitted|blocked by policy/i;
