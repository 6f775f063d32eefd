/** lmctl's end of the one connection that a slot has. `session.ts` is the other end. */
import { signalChild } from "../../../base/platform/mod.ts";
import { formatDuration, settlesWithin } from "../../../time.ts";
import { asLine, sessionLine } from "./session.ts";
import { startProgram, type Transport, trouble } from "./transport.ts";

/** Hears the answer to a request as it comes. */
export interface Reader {
  printed?(bytes: Uint8Array): void;
  /** Gets each line that the request itself has said, in words. */
  said?(words: string[]): void;
}

const BEAT_MS = 2000;
const SILENCE_LIMIT_MS = 20_000;
/** For lmctl's own requests, which a dead network disk can hang. */
const REQUEST_LIMIT_MS = 30 * 60_000;
const CLOSE_LIMIT_MS = 5000;
const PIECE_BYTES = 256 * 1024;
const MOST_ANSWER_CHARS = 32_000_000;
const COMPLAINT_CHARS = 500;
const NEWLINE = 10;
const encoder = new TextEncoder();

export class Connection {
  readonly #where: string;
  readonly #child: Deno.ChildProcess;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  /** It begins with a byte that text doesn't have, so that output is seldom held back. */
  readonly #token = `\x1e${crypto.randomUUID()}`;
  readonly #heart: ReturnType<typeof setInterval>;
  readonly #lost = new AbortController();
  #request?: Reader & Omit<PromiseWithResolvers<void>, "promise">;
  /** Counted in beats and not by the clock, so that time in which lmctl is held up doesn't count. */
  #silentMs = 0;
  #hasAnswered = false;
  #complaint = "";

  constructor(transport: Transport, name: string, command: string[]) {
    this.#where = transport.where;
    this.#child = startProgram(command);
    this.#input = this.#child.stdin.getWriter();
    const isContainer = transport.confinement === "container";
    this.#send(sessionLine({ name, token: this.#token, isContainer }));
    this.#heart = setInterval(() => this.#beat(transport.startLimitMs), BEAT_MS);
    const complaints = this.#readComplaints();
    this.#readAnswers().then(async () => {
      await settlesWithin(complaints, 1000);
      const what = this.#hasAnswered ? "the connection was lost" : "it gave no shell";
      const said = this.#complaint.trim().split("\n").slice(-3).join(" ");
      this.lose(
        trouble(this.#where, this.#hasAnswered && said ? `${what}: ${said}` : said || what),
      );
    }, (thrown) => this.lose(thrown));
  }

  get isOpen(): boolean {
    return !this.#lost.signal.aborted;
  }

  /** Runs a script there with `set -e`. Its failure is the runner's trouble. One runs at a time. */
  async request(script: string, reader: Reader, limitMs: number = REQUEST_LIMIT_MS): Promise<void> {
    this.#lost.signal.throwIfAborted();
    const { promise, ...settle } = Promise.withResolvers<void>();
    this.#request = { ...reader, ...settle };
    this.#send(`do ${asLine(script)}`);
    if (!await settlesWithin(promise, limitMs)) {
      this.lose(trouble(this.#where, `it was still busy after ${formatDuration(limitMs)}`));
    }
    await promise;
  }

  /** Runs a script there for what it prints. */
  async ask(script: string): Promise<string> {
    const decoder = new TextDecoder();
    let text = "";
    const printed = (bytes: Uint8Array): void => {
      text += decoder.decode(bytes, { stream: true });
      if (text.length > MOST_ANSWER_CHARS) throw trouble(this.#where, "its answer has no end");
    };
    await this.request(script, { printed });
    return text;
  }

  /** Sends a file, which the next request finds as `$own/in`, and must remove. */
  async upload(path: string): Promise<void> {
    using file = Deno.openSync(path);
    const buffer = new Uint8Array(Math.min(PIECE_BYTES, file.statSync().size));
    for (let size; (size = file.readSync(buffer));) {
      this.#lost.signal.throwIfAborted();
      this.#send(`data ${size}\n`);
      await this.#send(buffer.subarray(0, size));
    }
  }

  /** Ends the command that runs there, if one does. */
  stop(): void {
    this.#send("stop\n");
  }

  /** Stops waiting for the rest of a command's output. */
  cut(): void {
    this.#send("cut\n");
  }

  /** Gives the connection up, and fails the request that waits. */
  lose(reason: unknown): void {
    if (!this.isOpen) return;
    this.#lost.abort(reason);
    clearInterval(this.#heart);
    this.#request?.reject(reason);
    this.#input.close().catch(() => {});
  }

  /** The other end clears up when its input ends, and the client then exits. */
  async close(): Promise<void> {
    const isHeard = this.#hasAnswered && this.#silentMs < SILENCE_LIMIT_MS;
    this.lose(trouble(this.#where, "its slot was closed"));
    if (isHeard && await settlesWithin(this.#child.status, CLOSE_LIMIT_MS)) return;
    signalChild(this.#child, "SIGKILL");
    await this.#child.status;
  }

  /** A write fails or hangs only if the connection is lost, which the reader or the heart finds. */
  #send(data: string | Uint8Array): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const done = (): void => {
      this.#lost.signal.removeEventListener("abort", done);
      resolve();
    };
    this.#lost.signal.addEventListener("abort", done);
    this.#input.write(typeof data === "string" ? encoder.encode(data) : data).then(done, done);
    return promise;
  }

  #beat(startLimitMs: number): void {
    const limitMs = this.#hasAnswered ? SILENCE_LIMIT_MS : startLimitMs;
    if ((this.#silentMs += BEAT_MS) > limitMs) {
      this.lose(trouble(this.#where, `it hasn't answered for ${formatDuration(limitMs)}`));
    } else if (this.#hasAnswered) this.#send("ping\n");
  }

  async #readComplaints(): Promise<void> {
    for await (const text of this.#child.stderr.pipeThrough(new TextDecoderStream())) {
      this.#complaint = (this.#complaint + text).slice(-COMPLAINT_CHARS);
    }
  }

  async #readAnswers(): Promise<void> {
    const token = encoder.encode(this.#token);
    let held = new Uint8Array();
    for await (const piece of this.#child.stdout) {
      // What a login script prints is no answer, and nor is what comes after the end.
      if (!this.isOpen) continue;
      if (this.#hasAnswered) this.#silentMs = 0;
      let bytes = held.length > 0 ? joined(held, piece) : piece;
      for (;;) {
        const at = startOfToken(bytes, token);
        if (at > 0 && this.#hasAnswered) this.#request?.printed?.(bytes.subarray(0, at));
        const end = bytes.indexOf(NEWLINE, at + token.length);
        if (end === -1) {
          held = bytes.slice(at);
          break;
        }
        this.#hear(new TextDecoder().decode(bytes.subarray(at + token.length, end)).split(" "));
        bytes = bytes.subarray(end + 1);
      }
    }
  }

  #hear([kind, ...words]: string[]): void {
    const request = this.#request;
    this.#hasAnswered = true;
    this.#silentMs = 0;
    if (kind === "done" || kind === "failed") this.#request = undefined;
    if (kind === "done") request?.resolve();
    else if (kind === "failed") {
      request?.reject(trouble(this.#where, words.join(" ") || "a script of lmctl's failed there"));
    } else if (kind !== "pong") request?.said?.([kind, ...words]);
  }
}

/** Where the token begins, or as much of it as there is room for. With neither, it is the end. */
function startOfToken(bytes: Uint8Array, token: Uint8Array): number {
  for (let at = bytes.indexOf(token[0]); at !== -1; at = bytes.indexOf(token[0], at + 1)) {
    const start = at;
    if (token.every((byte, n) => (bytes[start + n] ?? byte) === byte)) return at;
  }
  return bytes.length;
}

function joined(first: Uint8Array, second: Uint8Array): Uint8Array<ArrayBuffer> {
  const both = new Uint8Array(first.length + second.length);
  both.set(first);
  both.set(second, first.length);
  return both;
}
