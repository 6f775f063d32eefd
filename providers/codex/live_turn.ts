/** Runs one turn on `codex app-server`. */
import { exitFailure, INTERRUPTED } from "../adapter/failure.ts";
import { mayLeaveProcess } from "../adapter/live_program.ts";
import { sumUsage } from "../adapter/usage.ts";
import type { Host, Json, LiveMessage, LiveSettings, ProviderEvent, Usage } from "../contract.ts";
import { type AppServer, isReplyTo } from "./app_server.ts";
import { Approvals } from "./approvals.ts";
import { retryOrFailure, turnFailure } from "./failures.ts";
import { itemCompleted, itemStarted } from "./items.ts";
import { messageText, strictSchema } from "./message.ts";
import { RolloutWatch } from "./rollout_watch.ts";
import { paidBy } from "./settings.ts";
import { growth, tokens, usageMemo } from "./usage.ts";

/** A session that a server has loaded. */
export interface Thread {
  id: string;
  /** The model that is asked for. codex doesn't tell which one answered. */
  model?: string;
  server: AppServer;
  settings: LiveSettings;
  host: Host;
  /** The thread's token counts, as of the latest request. */
  total?: Usage;
  /** The id of codex's latest turn that has ended. */
  endedTurnId?: string;
}

export class LiveTurn {
  readonly #thread: Thread;
  readonly #approvals: Approvals;
  /** What can be sent only once codex has started the turn. */
  readonly #held: (() => void)[] = [];
  /** The ids of the steering texts that codex hasn't taken yet. */
  readonly #steering = new Set<string>();
  readonly #runningCommands = new Set<string | undefined>();
  #id?: string;
  #startRequest?: number;
  #outcome?: ProviderEvent;
  #reply = "";
  #usage: Usage = {};
  #hasUnansweredSteering = false;
  #interrupted = false;
  #ranInBackground = false;
  #completed = false;

  constructor(thread: Thread) {
    this.#thread = thread;
    this.#approvals = new Approvals(thread.server, thread.settings, thread.host);
  }

  /** An interrupt doesn't end the running command, which codex may not have reported yet. */
  get mayHaveProcesses(): boolean {
    return this.#interrupted || this.#ranInBackground ||
      this.#completed && this.#runningCommands.size > 0;
  }

  async *run(message: LiveMessage): AsyncGenerator<ProviderEvent> {
    const { id, server, settings, host } = this.#thread;
    // Only the rollout tells of the calls that the sandbox stopped.
    const rollout = new RolloutWatch(id, host, true);
    try {
      this.#start(messageText({ ...message, schema: settings.schema }, host), message.images);
      yield { type: "session", id };
      for await (const line of server.read()) {
        if (!/delta$/i.test(line.string("method") ?? "")) yield* rollout.newsButUsage();
        yield* this.#approvals.read(line);
        yield* this.#read(line);
        if (this.#outcome) break;
      }
    } finally {
      if (this.#completed) server.watch();
      else if (server.alive) await server.stop();
    }
    yield* rollout.newsButUsage();
    const memo = this.#thread.total && usageMemo(this.#thread.total);
    if (memo) yield { type: "session", id, memo };
    const ending = this.#outcome ?? exitFailure("codex", await server.process.finish());
    yield rollout.withMessageKept(ending);
  }

  steer(id: string, text: string): void {
    if (this.#interrupted) return;
    this.#steering.add(id);
    this.#addInput(text, id);
  }

  interrupt(): void {
    if (this.#outcome || this.#interrupted) return;
    this.#interrupted = true;
    this.#whenStarted("turn/interrupt", (turnId) => ({ turnId }));
  }

  answer(id: string, { allow, reason }: { allow: boolean; reason?: string }): void {
    if (!this.#approvals.isOpen(id)) return;
    // A decision has no field for a reason.
    if (!allow && reason) this.#addInput(`The person denied that call: ${reason}`);
    this.#approvals.answer(id, allow);
  }

  #start(text: string, images: LiveMessage["images"] = []): void {
    const { id: threadId, server, settings, host } = this.#thread;
    this.#id = undefined;
    this.#startRequest = server.request("turn/start", {
      threadId,
      input: [...images.map(({ path }) => ({ type: "localImage", path })), { type: "text", text }],
      outputSchema: strictSchema(settings.schema, host),
    });
  }

  /** codex refuses this once the turn has ended, and lmctl then sends the text as the next turn. */
  #addInput(text: string, clientUserMessageId?: string): void {
    const input = [{ type: "text", text }];
    this.#whenStarted("turn/steer", (id) => ({ expectedTurnId: id, input, clientUserMessageId }));
  }

  #whenStarted(method: string, params: (turnId: string) => object): void {
    const { id: threadId, server } = this.#thread;
    if (this.#outcome) return;
    if (this.#id) server.request(method, { threadId, ...params(this.#id) });
    else this.#held.push(() => this.#whenStarted(method, params));
  }

  *#read(line: Json): Generator<ProviderEvent> {
    const params = line.at("params");
    if (isReplyTo(this.#startRequest, line) && line.at("error").value) {
      this.#outcome = turnFailure(line.string("error.message"));
    }
    // Subagents have threads of their own.
    if (params.string("threadId") !== this.#thread.id) return;
    switch (line.string("method")) {
      case "turn/started":
        this.#id = params.string("turn.id");
        for (const send of this.#held.splice(0)) send();
        break;
      case "item/agentMessage/delta":
        return yield { type: "delta", text: params.string("delta") ?? "" };
      case "item/started":
        return yield* this.#readStarted(params.at("item"));
      case "item/completed":
        return yield* this.#readCompleted(params.at("item"));
      case "thread/tokenUsage/updated":
        return yield* this.#readUsage(params);
      case "error": {
        if (!params.boolean("willRetry")) break;
        const [message, cause] = ["message", "additionalDetails"].map((key) =>
          params.string(`error.${key}`)
        );
        const said = cause ? `${message} (${cause})` : message ?? "Reconnecting";
        const event = retryOrFailure(said, params.at("error.codexErrorInfo"));
        if (event.type === "retry") yield event;
        else this.#outcome = event;
        break;
      }
      case "turn/completed":
        return this.#readEnd(params.at("turn"));
    }
  }

  *#readStarted(item: Json): Generator<ProviderEvent> {
    const id = item.string("clientId") ?? "";
    if (this.#steering.delete(id)) {
      this.#hasUnansweredSteering = true;
      yield { type: "steered", id };
    } else if (item.string("type") === "agentMessage") this.#hasUnansweredSteering = false;
    const event = itemStarted(item, this.#thread.host);
    if (event?.type === "tool" && event.name === "shell") {
      this.#runningCommands.add(item.string("id"));
      this.#ranInBackground ||= mayLeaveProcess(event.detail ?? "");
    }
    if (event) yield event;
  }

  *#readCompleted(item: Json): Generator<ProviderEvent> {
    this.#runningCommands.delete(item.string("id"));
    if (item.string("error.message")?.includes("Transport closed")) {
      this.#thread.server.request("config/mcpServer/reload");
    }
    const event = itemCompleted(item);
    if (event?.type === "text") this.#reply = event.text;
    if (event) yield event;
  }

  /** The turn's usage is the growth of the total, as codex repeats a request's when it compacts. */
  *#readUsage(params: Json): Generator<ProviderEvent> {
    const [total, last] = ["total", "last"].map((key) => tokens(params.at(`tokenUsage.${key}`)));
    const before = this.#thread.total;
    this.#thread.total = total;
    // A thread that has just been resumed tells its total so far.
    if (params.string("turnId") !== this.#id) return;
    this.#usage = sumUsage([this.#usage, before ? growth(total, before) : last]);
    const contextWindow = params.number("tokenUsage.modelContextWindow");
    const context = { contextTokens: last.inputTokens, contextWindow };
    const usage = { ...this.#usage, ...context, paidBy: paidBy(this.#thread.host.env) };
    yield { type: "usage", usage, model: this.#thread.model };
  }

  #readEnd(turn: Json): void {
    const [id, status] = [turn.string("id"), turn.string("status")];
    // An end that is told again says nothing of the turn that runs now.
    if (id && id === this.#thread.endedTurnId) return;
    this.#thread.endedTurnId = id;
    if (status === "completed" && this.#hasUnansweredSteering && !this.#interrupted) {
      // Text that comes as the turn ends is added to the history without a reply.
      this.#hasUnansweredSteering = false;
      return this.#start("Reply to the message above.");
    }
    this.#completed = true;
    if (status === "failed") {
      this.#outcome = turnFailure(turn.string("error.message"), turn.at("error.codexErrorInfo"));
    } else if (status !== "completed" || this.#hasUnansweredSteering) this.#outcome = INTERRUPTED;
    else this.#outcome = { type: "result", text: this.#reply, model: this.#thread.model };
  }
}
