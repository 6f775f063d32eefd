/** Runs command lines for other processes. The library loads this file by its path. */
import type { Json } from "../../providers/contract.ts";
import { LmctlError } from "../../team/error.ts";
import { type Caller, isOperator } from "../../team/programs/runtime/mod.ts";
import type { JsonConnection } from "../../team/base/supervisor/mod.ts";
import { formatDuration } from "../../team/time.ts";
import { type Context, findCommand } from "../command.ts";
import { COMMANDS } from "../commands.ts";
import { dispatch } from "../dispatch.ts";
import { CaptureChannel } from "../output/capture.ts";
import type { Channel } from "../output/channel.ts";
import { labelled, type Text } from "../output/text.ts";
import { route } from "../route.ts";
import { heartbeatMs } from "./heartbeat.ts";

/** Runs the command that another lmctl process asks for, as `caller`. */
export async function serveCommand(
  connection: JsonConnection,
  request: Json,
  caller: Caller,
): Promise<void> {
  const argv = request.list("argv").map((word) => word.string() ?? "");
  const channel = new RemoteChannel(connection, request);
  if (findCommand(COMMANDS, argv)?.entry.local && !isOperator(caller)) {
    channel.err(labelled("error", "That command doesn't run in the supervisor"));
    return channel.exit(2);
  }
  // Some CLIs kill a shell command that stays silent. The model reads these, so they are rare.
  const since = Date.now();
  const heartbeat = setInterval(
    () => channel.progress(`lmctl: still working after ${formatDuration(Date.now() - since)}`),
    heartbeatMs(),
  );
  const code = await dispatch(argv, memberContext(caller, channel));
  clearInterval(heartbeat);
  await channel.exit(code);
}

/** Runs `lmctl chat` for a provider that runs in process, and gives what it printed. */
export async function chatCommand(caller: Caller, member: string, text: string): Promise<string> {
  const channel = new CaptureChannel({ input: text, gone: caller.signal });
  const argv = ["chat", "--prompt-file", "-", "--", member];
  if (await dispatch(argv, memberContext(caller, channel)) === 0) return channel.output;
  throw new Error(channel.errors);
}

/** The context of a command that a long-lived lmctl process runs for someone else. */
function memberContext(caller: Caller, channel: Channel): Context {
  const inTurn = caller.turn !== undefined;
  return {
    channel,
    cwd: caller.cwd,
    inTurn,
    background: true,
    commands: COMMANDS,
    route,
    caller: () => Promise.resolve(caller),
  };
}

/** A channel whose terminal is another process, which is in `runRemotely`. */
class RemoteChannel implements Channel {
  readonly interactive: boolean;
  readonly columns: number;
  readonly #gone = new AbortController();
  readonly gone = this.#gone.signal;
  readonly #connection: JsonConnection;
  readonly #questions: ((answer?: Json) => void)[] = [];

  constructor(connection: JsonConnection, request: Json) {
    this.#connection = connection;
    this.interactive = request.boolean("interactive") ?? false;
    this.columns = request.number("columns") ?? 80;
    this.#listen();
  }

  out(line: Text): void {
    this.#send("out", line);
  }

  err(line: Text): void {
    this.#send("err", line);
  }

  progress(line: Text): void {
    this.#send("progress", line);
  }

  live(lines: readonly Text[]): void {
    if (this.interactive) this.#send("live", lines);
  }

  async flush(): Promise<boolean> {
    return (await this.#ask("flush"))?.boolean("arrived") ?? false;
  }

  read(path: string): Promise<string> {
    return this.#read("read", path);
  }

  async readBytes(path: string): Promise<Uint8Array> {
    return Uint8Array.fromBase64(await this.#read("readBytes", path));
  }

  async hasInput(): Promise<boolean> {
    return (await this.#ask("hasInput"))?.boolean("hasInput") ?? false;
  }

  release(): void {
    this.live([]);
    this.exit(0);
  }

  exit(code: number): Promise<void> {
    this.#send("exit", code);
    this.#gone.abort();
    return this.#connection.drained();
  }

  #send(type: string, body?: unknown): void {
    if (!this.gone.aborted) this.#connection.send({ type, body });
  }

  async #read(type: "read" | "readBytes", path: string): Promise<string> {
    const answer = await this.#ask(type, path);
    const text = answer?.string("text");
    if (text !== undefined) return text;
    throw new LmctlError("invalid", answer?.string("problem") ?? `Cannot read ${path}`);
  }

  #ask(type: string, body?: unknown): Promise<Json | undefined> {
    if (this.gone.aborted) return Promise.resolve(undefined);
    this.#send(type, body);
    return new Promise((answered) => this.#questions.push(answered));
  }

  async #listen(): Promise<void> {
    for (let answer; (answer = await this.#connection.receive());) {
      this.#questions.shift()?.(answer);
    }
    this.#gone.abort();
    for (const answered of this.#questions.splice(0)) answered();
  }
}
