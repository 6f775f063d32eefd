/** Follows a running claude to the end of its turn. */
import { exitFailure, failure } from "../adapter/failure.ts";
import { LiveCheck } from "../adapter/live_check.ts";
import { MessageStream } from "../adapter/message_stream.ts";
import { contentText } from "../adapter/native_store.ts";
import { withVersions } from "../adapter/old_version.ts";
import { sumUsage } from "../adapter/usage.ts";
import type { FailureClues, Host, Json, ProviderEvent, Session, Turn, Usage } from "../contract.ts";
import { CLAUDE_CLI, headlessInvocation } from "./invocation.ts";
import { errorKind, outcomeOf, requestTokens, resultUsage } from "./result.ts";
import { serverWarnings } from "./servers.ts";
import { Workflows } from "./workflows.ts";

/** Runs a claude for one turn, in a new session unless one is given. */
export async function* singleTurn(
  turn: Turn,
  host: Host,
  session?: Session,
): AsyncGenerator<ProviderEvent> {
  const claude = host.spawn(headlessInvocation(turn, host, session));
  const reader = new TurnReader(turn);
  for await (const line of claude) {
    if (line.string("claude_code_version")) new LiveCheck(host, CLAUDE_CLI).noteRealCli();
    yield* reader.read(line);
    if (reader.outcome && !reader.isResultComing) return yield reader.outcome;
  }
  const failed = exitFailure("claude", await claude.finish());
  yield await withVersions(failed, host, CLAUDE_CLI.testedVersion);
}

/** Turns the lines of one turn into events. Steering can give a turn several `result` lines. */
export class TurnReader {
  /** The `result` or `failure` event so far. A later result replaces it, but not a failure. */
  outcome?: ProviderEvent;
  /** Whether the turn has failed though claude goes on trying. */
  gaveUp = false;
  /** The calls that the person denied, by `tool_use_id`. claude doesn't report those. */
  readonly deniedByPerson = new Set<string | undefined>();
  readonly #stream = new MessageStream(requestTokens);
  readonly #clues: FailureClues = {};
  readonly #workflows = new Workflows();
  readonly #member: Omit<Turn, "text">;
  #requestedModel?: string;
  #version?: string;
  #paidBy: Usage["paidBy"];
  #refusals = 0;
  #usage: Usage = {};

  constructor(member: Omit<Turn, "text">) {
    this.#member = member;
  }

  /** Whether the reply so far only says that a workflow has begun. */
  get isResultComing(): boolean {
    return this.outcome?.type !== "failure" && this.#workflows.isResultComing;
  }

  *read(line: Json): Generator<ProviderEvent> {
    yield* this.#stream.read(line);
    this.#workflows.read(line);
    const type = line.string("type");
    switch (type === "system" ? line.string("subtype") : type) {
      case "init":
        return yield* this.#readInit(line);
      case "stream_event": {
        const text = line.string("event.delta.text");
        if (text && !line.string("parent_tool_use_id")) yield { type: "delta", text };
        break;
      }
      case "permission_denied":
        return yield this.#stream.denied(line.string("tool_use_id"));
      case "user":
        for (const block of line.list("message.content")) yield* this.#readToolResult(block, line);
        break;
      case "assistant":
        this.#clues.kind = errorKind(line.string("error"));
        this.#clues.cause = line.string("error") === "billing_error" ? "billing" : undefined;
        this.#refusals = 0;
        break;
      case "rate_limit_event":
        return yield* this.#readLimits(line.at("rate_limit_info"));
      case "api_retry":
        return yield* this.#readRetry(line);
      case "result":
        yield* this.#warnOfMissingCost(line);
        return yield this.#readResult(line);
    }
  }

  *#readInit(init: Json): Generator<ProviderEvent> {
    if (this.#requestedModel === undefined) {
      for (const message of serverWarnings(init, this.#member)) yield { type: "warning", message };
    }
    this.#requestedModel = init.string("model");
    this.#version = init.string("claude_code_version");
    if ((init.string("apiKeySource") ?? "none") !== "none") this.#paidBy = "api_key";
  }

  *#readLimits(limits: Json): Generator<ProviderEvent> {
    // Only a subscription has usage windows.
    this.#paidBy ??= "subscription";
    const rejected = limits.string("status") === "rejected";
    this.#clues.resetAt = rejected ? resetOf(limits) : undefined;
    const isOneModel = /_(opus|sonnet)$/.test(limits.string("rateLimitType") ?? "");
    this.#clues.modelOnly = rejected && isOneModel || undefined;
    for (const [name, window] of limits.entries("unifiedWindows")) {
      const usedShare = window.number("utilization");
      if (usedShare === undefined) continue;
      yield { type: "limit_window", name, usedShare, resetAt: resetOf(window) };
    }
  }

  *#warnOfMissingCost(result: Json): Generator<ProviderEvent> {
    if (!this.#version || !result.number("total_cost_usd")) return;
    if (result.at("model_usage_since_last_result").value !== undefined) return;
    const message = `claude ${this.#version} doesn't tell a turn's cost, so lmctl estimates it. ` +
      `Version ${CLAUDE_CLI.testedVersion} does: run \`npm install -g ${CLAUDE_CLI.package}\``;
    yield { type: "warning", message };
  }

  *#readToolResult(block: Json, line: Json): Generator<ProviderEvent> {
    const id = block.string("tool_use_id");
    const output = contentText(block.at("content"));
    // A tool that this access level takes away fails without a `permission_denied`.
    if (this.deniedByPerson.has(id) || REMOVED_TOOL.test(output)) {
      return yield this.#stream.denied(id);
    }
    if (id === undefined || this.#stream.call(id)?.name !== "Bash") return;
    if (block.boolean("is_error")) {
      const [heading, code] = /^Exit code (\d+)\n?/.exec(output) ?? [];
      if (!heading) return;
      yield { type: "tool_result", exitCode: Number(code), output: output.slice(heading.length) };
    } else {
      // claude hides a code that it thinks harmless, such as grep's 1.
      const hidden = line.string("tool_use_result.returnCodeInterpretation");
      yield { type: "tool_result", exitCode: hidden ? undefined : 0, output };
    }
  }

  *#readRetry(line: Json): Generator<ProviderEvent> {
    const [error = "error", status] = [line.string("error"), line.number("error_status")];
    const reason = status ? `${error} (HTTP ${status})` : error;
    // The first retry may renew an expired token. The rest would take three minutes to fail.
    if (errorKind(error) === "auth_required" && ++this.#refusals > 1) {
      this.outcome = failure(`The API refused the login: ${reason}`, { kind: "auth_required" });
      this.gaveUp = true;
    } else yield { type: "retry", message: `${reason}, attempt ${line.number("attempt")}` };
  }

  #readResult(result: Json): ProviderEvent {
    const { model: served, text: lastText, contextTokens } = this.#stream;
    const requested = this.#requestedModel;
    // The server's name for a model lacks a `[1m]` suffix or a cloud's prefix, which `--model` needs.
    const model = served && requested?.includes(served) ? requested : served;
    if (this.outcome?.type !== "failure") {
      this.outcome = outcomeOf(result, {
        version: this.#version,
        model,
        lastText,
        clues: this.#clues,
      });
    }
    this.#usage = sumUsage([this.#usage, resultUsage(result)]);
    const main = result.entries("modelUsage").find(([name]) => name === requested)?.[1];
    const usage = { ...this.#usage, contextTokens, contextWindow: main?.number("contextWindow") };
    const paidBy = this.#paidBy;
    return { type: "usage", usage: { ...usage, ...paidBy && { paidBy } }, model: served };
  }
}

function resetOf(window: Json): number | undefined {
  return (window.number("resetsAt") ?? 0) * 1000 || undefined;
}

const REMOVED_TOOL = /^<tool_use_error>Error: No such tool available.* is disabled/;
