import { HAS_INPUT_VARIABLE } from "../../team/variables.ts";
import type { Channel, InputArea } from "./channel.ts";
import {
  drawFooter,
  eraseFooter,
  type Footer,
  NO_FOOTER,
  terminalSize,
  USUAL_SIZE,
} from "./footer.ts";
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
  #live: readonly Text[] = [];
  #input?: InputArea;
  #footer: Footer = NO_FOOTER;

  get columns(): number {
    return this.#size().columns;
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
    this.#live = lines;
    this.#redraw();
  }

  showInput(area: InputArea | undefined): void {
    this.#input = area;
    this.#redraw();
  }

  async flush(): Promise<boolean> {
    await this.#writes;
    return !this.gone.aborted;
  }

  async read(path: string): Promise<string> {
    return (await import("../../team/talk/mail/mod.ts")).readInput(path);
  }

  async readBytes(path: string): Promise<Uint8Array> {
    return (await import("../../team/talk/mail/mod.ts")).readAttachment(path);
  }

  async hasInput(): Promise<boolean> {
    const launcherSays = Deno.env.get(HAS_INPUT_VARIABLE);
    if (launcherSays) return launcherSays === "yes";
    const input = (await import("node:fs")).fstatSync(0);
    return input.isFIFO() || (input.isFile() && input.size > 0);
  }

  release(): void {}

  /** Counts the output as lost if it was closed from the start, though writes to it succeed. */
  async checkOutput(): Promise<void> {
    const { outputWasClosed } = await import("../../team/base/platform/mod.ts");
    if (await outputWasClosed()) this.#gone.abort(new Error("it is closed"));
  }

  #print(stream: Stream, line: Text): void {
    this.#write(Deno.stderr, this.#erase());
    this.#write(stream, `${render(line, hasColour(stream))}\n`);
    this.#write(Deno.stderr, this.#footer.drawing);
  }

  #redraw(): void {
    if (!this.interactive) return;
    const screen = { ...this.#size(), colour: hasColour(Deno.stderr) };
    const footer = drawFooter(this.#live, this.#input, screen);
    if (footer.drawing === this.#footer.drawing) return;
    this.#write(Deno.stderr, this.#erase() + footer.drawing);
    this.#footer = footer;
  }

  #erase(): string {
    return this.#footer.drawing === "" ? "" : eraseFooter(this.#footer, this.columns);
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
    return this.interactive || Deno.stdout.isTerminal() ? terminalSize() : USUAL_SIZE;
  }
}

function hasColour(stream: Stream): boolean {
  return stream.isTerminal() && !Deno.noColor && Deno.env.get("TERM") !== "dumb";
}
