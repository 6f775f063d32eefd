import manifest from "../../deno.json" with { type: "json" };
import type { Json } from "../../providers/contract.ts";
import { asError } from "../../team/error.ts";
import { JsonConnection } from "../../team/base/supervisor/mod.ts";
import type { Context } from "../command.ts";
import { heartbeatMs } from "../delegation/heartbeat.ts";
import { CaptureChannel } from "../output/capture.ts";
import { commandFor, describeTool } from "./call.ts";
import { RUN_TOOL, type Tool, TOOLS } from "./tools.ts";

/** Nothing that this server uses differs between these. */
const PROTOCOL_VERSIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/** Serves on this process's own input and output. */
export function serveStdio(context: Context, { hasRunTool = false } = {}): Promise<void> {
  const connection = new JsonConnection(Deno.stdin.readable, Deno.stdout.writable);
  return new McpServer(connection, context, hasRunTool ? [...TOOLS, RUN_TOOL] : TOOLS).run();
}

/**
 * An MCP server with tools and nothing else. A provider starts it on every turn and waits for it,
 * which is why it is these few messages and not the SDK, whose import would double that wait.
 */
class McpServer {
  readonly #connection: JsonConnection;
  readonly #context: Context;
  readonly #tools: readonly Tool[];
  readonly #calls = new Map<unknown, { gone: AbortController; done: Promise<void> }>();

  constructor(connection: JsonConnection, context: Context, tools: readonly Tool[]) {
    this.#connection = connection;
    this.#context = context;
    this.#tools = tools;
  }

  /** Serves until the client hangs up and its calls have ended. */
  async run(): Promise<void> {
    for (let message; (message = await this.#connection.receive());) this.#answer(message);
    await Promise.all([...this.#calls.values()].map(({ done }) => done));
    await this.#connection.drained();
  }

  #answer(message: Json): void {
    const method = message.string("method");
    const id = message.string("id") ?? message.number("id");
    const params = message.at("params");
    if (method === "notifications/cancelled") {
      this.#calls.get(params.at("requestId").value)?.gone.abort();
    }
    if (id === undefined || method === undefined) return;
    const tool = this.#tools.find(({ name }) => name === params.string("name"));
    if (method === "initialize") {
      const asked = PROTOCOL_VERSIONS.find((v) => v === params.string("protocolVersion"));
      const serverInfo = { name: "lmctl", version: manifest.version };
      const protocolVersion = asked ?? PROTOCOL_VERSIONS[0];
      this.#send({ id, result: { protocolVersion, capabilities: { tools: {} }, serverInfo } });
    } else if (method === "ping") {
      this.#send({ id, result: {} });
    } else if (method === "tools/list") {
      this.#send({ id, result: { tools: this.#tools.map(describeTool) } });
    } else if (method !== "tools/call") {
      this.#send({ id, error: { code: -32601, message: `Unknown method ${method}` } });
    } else if (!tool) {
      this.#send({ id, error: { code: -32602, message: `Unknown tool ${params.string("name")}` } });
    } else {
      const gone = new AbortController();
      const done = this.#call(tool, params, { id, gone: gone.signal });
      this.#calls.set(id, { gone, done: done.finally(() => this.#calls.delete(id)) });
    }
  }

  async #call(tool: Tool, params: Json, call: { id: unknown; gone: AbortSignal }): Promise<void> {
    const { id, gone } = call;
    const heartbeat = this.#heartbeat(params.at("_meta.progressToken").value);
    let sent: Promise<boolean> | undefined;
    const respond = (texts: string[], isError: boolean): Promise<boolean> => {
      clearInterval(heartbeat);
      const [first = "", ...more] = texts.filter(Boolean);
      const content = [first, ...more].map((text) => ({ type: "text", text }));
      return sent ??= gone.aborted
        ? Promise.resolve(false)
        : this.#send({ id, result: { content, isError } });
    };
    try {
      const { argv, input } = commandFor(tool, params.at("arguments"));
      const channel: CaptureChannel = new CaptureChannel({
        input,
        gone,
        deliver: () => respond([channel.output, channel.errors], false),
      });
      const code = await this.#context.route(argv, { ...this.#context, channel });
      await respond([channel.output, channel.errors], code !== 0);
    } catch (thrown) {
      await respond([`error: ${asError(thrown).explanation}`], true);
    }
  }

  /** Clients time a silent call out, many after a minute. Their model doesn't see these. */
  #heartbeat(progressToken: unknown): ReturnType<typeof setInterval> | undefined {
    if (progressToken === undefined) return;
    let progress = 0;
    return setInterval(() => {
      const params = { progressToken, progress: ++progress, message: "still working" };
      this.#send({ method: "notifications/progress", params });
    }, heartbeatMs() / 2);
  }

  #send(message: object): Promise<boolean> {
    return this.#connection.send({ jsonrpc: "2.0", ...message });
  }
}
