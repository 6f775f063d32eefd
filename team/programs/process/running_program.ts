import type { Exit, Invocation, Line, ProviderProcess } from "../../../providers/contract.ts";
import { OutputLine } from "../../json.ts";
import { MAX_LINE_CHARS, readLines } from "../../lines.ts";
import { settlesWithin } from "../../time.ts";

/** How long a program may take to exit once its answer is in. It may be saving its session. */
const EXIT_GRACE_MS = 3000;
const STDERR_KEPT = 4000;
// deno-lint-ignore no-control-regex
const COLOUR_CODES = /\x1b\[[0-9;?]*[A-Za-z]/g;

/** What a running program needs from its turn. */
export interface ProcessOwner {
  /** Called for each piece of output. */
  onOutput(): void;
  /** Ends all of the turn's processes. */
  endProcesses(): Promise<void>;
}

/** A provider's program: both outputs as one run of lines, read no faster than they are used. */
export class RunningProgram implements ProviderProcess {
  readonly #child: Deno.ChildProcess;
  readonly #owner: ProcessOwner;
  readonly #stdin: WritableStreamDefaultWriter<Uint8Array>;
  readonly #exit: Promise<Exit>;
  readonly #batches: { stream: Line["stream"]; lines: string[]; taken: () => void }[] = [];
  #arrived: () => void = () => {};
  #listening = true;
  #stderr = "";
  #endedFor?: string;

  constructor(child: Deno.ChildProcess, invocation: Invocation, owner: ProcessOwner) {
    this.#child = child;
    this.#owner = owner;
    this.#stdin = child.stdin.getWriter();
    if (invocation.stdin) this.write(invocation.stdin);
    if (!invocation.keepStdinOpen) this.#closeStdin();
    this.#exit = this.#readToEnd();
  }

  write(text: string): void {
    // A program that exits without reading tells why by its output and exit code.
    this.#stdin.write(new TextEncoder().encode(text)).catch(() => {});
  }

  async *[Symbol.asyncIterator](): AsyncIterator<Line> {
    while (this.#listening) {
      const batch = this.#batches[0];
      if (!batch) {
        await new Promise<void>((resolve) => this.#arrived = resolve);
        continue;
      }
      // Taken one by one, so that a reader that stops early can go on where it left off.
      for (let text = batch.lines.pop(); text !== undefined; text = batch.lines.pop()) {
        yield new OutputLine(batch.stream, text);
      }
      this.#batches.shift();
      batch.taken();
    }
  }

  async finish(): Promise<Exit> {
    this.stopListening();
    this.#closeStdin();
    if (!await settlesWithin(this.#child.status, EXIT_GRACE_MS)) await this.#owner.endProcesses();
    return this.#exit;
  }

  async stop(): Promise<void> {
    this.stopListening();
    await this.#owner.endProcesses();
  }

  /** Ends the iteration, and drops all further output. */
  stopListening(): void {
    this.#listening = false;
    for (const batch of this.#batches.splice(0)) batch.taken();
    this.#arrived();
  }

  #closeStdin(): void {
    this.#stdin.close().catch(() => {});
  }

  async #readToEnd(): Promise<Exit> {
    const stdout = this.#child.stdout.getReader();
    const stderr = this.#child.stderr.getReader();
    const reading = Promise.allSettled([
      this.#pump("stdout", stdout),
      this.#pump("stderr", stderr),
    ]);
    const { code } = await this.#child.status;
    // A background process that it started may hold the pipes open for good.
    for (let idle = 0; idle < 5 && !await settlesWithin(reading, 100);) {
      if (this.#batches.length === 0) idle++;
    }
    await Promise.allSettled([stdout.cancel(), stderr.cancel(), reading]);
    this.#closeStdin();
    this.stopListening();
    const errors = this.#stderr.replace(COLOUR_CODES, "").trim();
    const endedFor = this.#endedFor;
    return endedFor ? { code: code || 1, stderr: errors, endedFor } : { code, stderr: errors };
  }

  /** The line may have been the reply, so an earlier message could be taken for it. */
  #refuseLongLine(): void {
    if (!this.#listening) return;
    this.#endedFor =
      `it printed a reply or other message of over ${MAX_LINE_CHARS / 2 ** 20} MiB, ` +
      "which is lmctl's limit. Ask for a shorter reply, or for a file";
    // If this fails, `finish` tries again and reports it.
    this.stop().catch(() => {});
  }

  async #pump(
    stream: Line["stream"],
    reader: ReadableStreamDefaultReader<Uint8Array>,
  ): Promise<void> {
    const dropped = stream === "stdout" ? () => this.#refuseLongLine() : undefined;
    for await (const lines of readLines(reader, undefined, dropped)) {
      this.#owner.onOutput();
      if (stream === "stderr") {
        this.#stderr = `${this.#stderr}${lines.join("\n")}\n`.slice(-STDERR_KEPT);
      }
      if (!this.#listening) continue;
      await new Promise<void>((taken) => {
        this.#batches.push({ stream, lines: lines.reverse(), taken });
        this.#arrived();
      });
    }
  }
}
