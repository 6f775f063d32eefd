import { LmctlError } from "../../team/error.ts";
import type { Channel } from "./channel.ts";
import { plain, type Text } from "./text.ts";

export interface CaptureOptions {
  /** What the command gets as its standard input. */
  input?: string;
  gone: AbortSignal;
  /** Hands the output over, and tells whether it arrived. */
  deliver?(): Promise<boolean>;
}

/** Keeps a command's output as text, for a tool's result. */
export class CaptureChannel implements Channel {
  readonly interactive = false;
  readonly columns = 100;
  readonly gone: AbortSignal;
  readonly #options: CaptureOptions;
  readonly #output: string[] = [];
  readonly #errors: string[] = [];

  constructor(options: CaptureOptions) {
    this.#options = options;
    this.gone = options.gone;
  }

  get output(): string {
    return this.#output.join("\n");
  }

  get errors(): string {
    return this.#errors.join("\n");
  }

  out(line: Text): void {
    this.#output.push(plain(line));
  }

  err(line: Text): void {
    this.#errors.push(plain(line));
  }

  progress(): void {}

  live(): void {}

  async flush(): Promise<boolean> {
    return !this.gone.aborted && (await this.#options.deliver?.() ?? true);
  }

  read(): Promise<string> {
    return Promise.resolve(this.#options.input ?? "");
  }

  readBytes(path: string): Promise<Uint8Array> {
    return Promise.reject(new LmctlError("usage", `A tool call can't attach ${path}`));
  }

  hasInput(): Promise<boolean> {
    return Promise.resolve(false);
  }

  release(): void {}
}
