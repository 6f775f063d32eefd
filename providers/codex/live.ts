/** Holds a session open on one `codex app-server`. */
import { exitFailure } from "../adapter/failure.ts";
import { LiveCheck } from "../adapter/live_check.ts";
import { failedSession } from "../adapter/live_program.ts";
import type { Host, LiveMessage, LiveSession, LiveSettings, ProviderEvent } from "../contract.ts";
import { AppServer } from "./app_server.ts";
import { badSessionId, turnFailure } from "./failures.ts";
import { CODEX_CLI, serverInvocation } from "./invocation.ts";
import { LiveTurn, type Thread } from "./live_turn.ts";
import { PROFILE } from "./profile.ts";
import { isNewEnough } from "./programs.ts";
import { sandboxFor } from "./sandbox.ts";
import { hasRules } from "./store.ts";

export async function open(settings: LiveSettings, host: Host): Promise<LiveSession | undefined> {
  const check = new LiveCheck(host, CODEX_CLI);
  if (!check.isWorthTrying) return undefined;
  const refusal = settings.session && badSessionId(settings.session);
  if (refusal) return failedSession(refusal);
  // Only `codex exec` can ignore the rules that would let a reader's command leave the sandbox.
  const isPlainReader = settings.access === "read" && !settings.sandbox;
  if (isPlainReader && hasRules(settings.dir, host)) return undefined;
  // The server ignores this key, and would use the stored login or none.
  if (host.env.CODEX_API_KEY) return undefined;
  const sandbox = await sandboxFor(settings, host);
  const server = new AppServer(host.spawn(serverInvocation(settings, sandbox)));
  const hello = server.call("initialize", {
    clientInfo: { name: "lmctl", version: "1" },
    // `runtimeWorkspaceRoots` needs this.
    capabilities: { experimentalApi: true },
  });
  const greeting = await check.firstAnswer(server, hello);
  if (
    !isNewEnough(/^\S+\/(\d+\.\d+)/.exec(greeting?.string("result.userAgent") ?? "")?.[1] ?? "")
  ) {
    if (greeting) check.noteTooOld();
    await server.process.finish();
    return undefined;
  }
  server.send({ method: "initialized" });
  const reply = await server.call(settings.session ? "thread/resume" : "thread/start", {
    ...settings.session && { threadId: settings.session.id, excludeTurns: true },
    cwd: settings.dir,
    model: settings.model,
    // Here it outranks the effort that the thread had before.
    config: { model_reasoning_effort: settings.effort },
    developerInstructions: settings.systemPrompt,
    ...sandbox.mode ? { sandbox: sandbox.mode } : { permissions: PROFILE },
    runtimeWorkspaceRoots: [settings.dir, ...sandbox.dirs],
    approvalPolicy: settings.askPerson && settings.access !== "full" ? "on-request" : "never",
    approvalsReviewer: "user",
  });
  if (!reply) return failedSession(exitFailure("codex", await server.process.finish()));
  const id = reply.string("result.thread.id");
  if (!id) return failedSession(turnFailure(reply.string("error.message")));
  return new CodexSession({ id, model: reply.string("result.model"), server, settings, host });
}

class CodexSession implements LiveSession {
  readonly #thread: Thread;
  #turn?: LiveTurn;

  constructor(thread: Thread) {
    this.#thread = thread;
  }

  get usable(): boolean {
    return this.#thread.server.alive && !this.#turn?.mayHaveProcesses;
  }

  turn(message: LiveMessage): AsyncIterable<ProviderEvent> {
    const isFirst = !this.#turn;
    this.#turn = new LiveTurn(this.#thread);
    return this.#events(this.#turn, message, isFirst);
  }

  steer(id: string, text: string): void {
    this.#turn?.steer(id, text);
  }

  interrupt(): void {
    this.#turn?.interrupt();
  }

  answer(id: string, decision: { allow: boolean; reason?: string }): void {
    this.#turn?.answer(id, decision);
  }

  async *#events(
    turn: LiveTurn,
    message: LiveMessage,
    isFirst: boolean,
  ): AsyncGenerator<ProviderEvent> {
    if (!isFirst) await this.#reviveTeamServer();
    yield* turn.run(message);
  }

  /** codex doesn't restart an MCP server that has died, or say that it has. */
  async #reviveTeamServer(): Promise<void> {
    const { id: threadId, server, settings } = this.#thread;
    const query = { threadId, serverName: settings.mcp.name, detail: "toolsAndAuthOnly" };
    const reply = await server.call("mcpServerStatus/list", query);
    if (reply?.string("result.data.0.runtimeStatus") === "connected") return;
    await server.call("config/mcpServer/reload");
  }
}
