import type { Json } from "../../../providers/contract.ts";
import { parseJson } from "../../json.ts";
import { MAX_LINE_CHARS, readLines } from "../../lines.ts";

/** JSON messages, one a line, between two lmctl processes. */
export class JsonConnection {
  /** The longest message to take. A listener keeps it small until it knows who is there. */
  limit: number = MAX_LINE_CHARS;
  readonly #reader: ReadableStreamDefaultReader<Uint8Array>;
  readonly #writer: WritableStreamDefaultWriter<Uint8Array>;
  readonly #batches: AsyncGenerator<string[]>;
  #lines: string[] = [];
  #peeked?: Json;
  #sent?: Promise<boolean>;

  constructor(readable: ReadableStream<Uint8Array>, writable: WritableStream<Uint8Array>) {
    this.#reader = readable.getReader();
    this.#writer = writable.getWriter();
    this.#batches = readLines(this.#reader, () => this.limit);
  }

  /** Sends a message. Gives false if the other side has gone. */
  send(message: object): Promise<boolean> {
    const bytes = new TextEncoder().encode(`${JSON.stringify(message)}\n`);
    return this.#sent = this.#writer.write(bytes).then(() => true, () => false);
  }

  /** Resolves once every message so far is written, or can't be. */
  async drained(): Promise<void> {
    await this.#sent;
  }

  /** The next message, or undefined once the other side has gone. */
  async receive(): Promise<Json | undefined> {
    const message = this.#peeked ?? await this.#next();
    this.#peeked = undefined;
    return message;
  }

  /** The message that `receive` will give. */
  async peek(): Promise<Json | undefined> {
    return this.#peeked ??= await this.#next();
  }

  async #next(): Promise<Json | undefined> {
    if (this.#lines.length === 0) {
      const batch = await this.#batches.next().catch(() => undefined);
      if (!batch || batch.done) return undefined;
      this.#lines = batch.value.reverse();
    }
    return parseJson(this.#lines.pop() ?? "");
  }

  /** Hangs up now, without waiting for unsent messages. */
  close(): void {
    this.#reader.cancel().catch(() => {});
    this.#writer.abort().catch(() => {});
  }
}
