import type { Channel } from "./channel.ts";
import { fit } from "./layout.ts";
import { render, type Text } from "./text.ts";

type Stream = typeof Deno.stdout | typeof Deno.stderr;

const JOINED_CHARS = 65_536;

/** This process's own input and outputs. Writes keep their order, and never block a running turn. */
export class StdioChannel implements Channel {
  readonly interactive: boolean = Deno.stderr.isTerminal() && Deno.env.get("TERM") !== "dumb";
  readonly #gone = new AbortController();
  readonly gone: AbortSignal = this.#gone.signal;
  #writes = Promise.resolve();
  /** The last write in line, until it starts. Each write is a trip to another thread. */
  #waiting?: { stream: Stream; text: string };
  #live: string[] = [];

  get columns(): number {
    return this.#size().columns || 80;
  }

  out(line: Text): void {
    this.#print(Deno.stdout, line);
  }

  err(line: Text): void {
    this.#print(Deno.stderr, line);
  }

  progress(line: Text): void {
    this.err(line);
  }

  live(lines: readonly Text[]): void {
    if (!this.interactive) return;
    // Lines that wrap or scroll off the top couldn't be erased again.
    const shown = lines.slice(-Math.max(1, (this.#size().rows || 24) - 1));
    const erase = this.#erase();
    this.#live = shown.map((line) =>
      `${render(fit(line, this.columns), hasColour(Deno.stderr))}\n`
    );
    this.#write(Deno.stderr, erase + this.#live.join(""));
  }

  async flush(): Promise<boolean> {
    await this.#writes;
    return !this.gone.aborted;
  }

  async read(path: string): Promise<string> {
    return (await import("./input.ts")).readInput(path);
  }

  release(): void {}

  #print(stream: Stream, line: Text): void {
    this.#write(Deno.stderr, this.#erase());
    this.#write(stream, `${render(line, hasColour(stream))}\n`);
    this.#write(Deno.stderr, this.#live.join(""));
  }

  #erase(): string {
    return this.#live.length > 0 ? `\r\x1b[${this.#live.length}A\x1b[J` : "";
  }

  #write(stream: Stream, text: string): void {
    if (text === "") return;
    if (this.#waiting?.stream === stream && this.#waiting.text.length < JOINED_CHARS) {
      this.#waiting.text += text;
      return;
    }
    const write = this.#waiting = { stream, text };
    this.#writes = this.#writes.then(async () => {
      if (this.#waiting === write) this.#waiting = undefined;
      let bytes = new TextEncoder().encode(write.text);
      while (bytes.length > 0) bytes = bytes.subarray(await stream.write(bytes));
    }).catch((thrown) => {
      if (stream === Deno.stdout) this.#gone.abort(thrown);
    });
  }

  #size(): { columns: number; rows: number } {
    const onTerminal = this.interactive || Deno.stdout.isTerminal();
    return onTerminal ? Deno.consoleSize() : { columns: 0, rows: 0 };
  }
}

function hasColour(stream: Stream): boolean {
  return stream.isTerminal() && !Deno.noColor && Deno.env.get("TERM") !== "dumb";
}
