import type { Channel } from "../output/channel.ts";
import { rowsOf } from "../output/layout.ts";

/** Prints a member's words as they come, each row as soon as it is full. */
export class StreamedText {
  readonly #channel: Channel;
  #inCode = false;
  /** The row that is still being written. */
  unfinished = "";

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  write(text: string): void {
    const lines = (this.unfinished + text).split(/\r?\n/);
    const last = lines.pop() ?? "";
    for (const line of lines) this.#print(line);
    // A line end may have come in two pieces.
    const rows = last.endsWith("\r") ? [last] : this.#rows(last);
    this.unfinished = rows.pop() ?? "";
    for (const row of rows) this.#channel.progress(row.trimEnd());
  }

  /** Prints what is left of a message. */
  end(): void {
    if (this.unfinished !== "") this.#print(this.unfinished);
    this.unfinished = "";
    this.#inCode = false;
  }

  #print(line: string): void {
    for (const row of this.#rows(line)) this.#channel.progress(row.trimEnd());
    if (/^\s*```/.test(line)) this.#inCode = !this.#inCode;
  }

  /** Code is left for the terminal to wrap, so that it can be copied. */
  #rows(line: string): string[] {
    return this.#inCode ? [line] : rowsOf(line, this.#channel.columns - 1);
  }
}
