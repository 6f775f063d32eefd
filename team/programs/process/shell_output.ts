/** What a command prints, on its way to a log, a terminal and a message. No secret gets through. */
import { dirname } from "node:path";
import { onDisk } from "../../error.ts";
import { secretsToBlank } from "./redact.ts";

const OUTPUT_CHARS = 8000;
/** A log holds at most this much of the output's start, and as much of its end. */
const HALF_LOG_BYTES = 5_000_000;
/** An escape sequence that the next piece of output may finish. */
// deno-lint-ignore no-control-regex
const OPEN_ESCAPE = /\x1b(?:\[[0-9;:?]{0,64}|\][^\x07\x1b\n]{0,2000}\x1b?|\()?$/;

export interface CommandOutput extends Disposable {
  add(piece: string, isLast?: boolean): void;
  /** The end of it, short enough for a message. */
  readonly end: string;
}

/** Takes a command's output to its log and its listener, without the secrets of `env`. */
export async function commandOutput(
  env: Readonly<Record<string, string>>,
  options: {
    log?: string;
    secrets?: Readonly<Record<string, string>>;
    printed?: (text: string) => void;
  },
): Promise<CommandOutput> {
  // It is slow to load, and most commands run no shell.
  const { stripVTControlCharacters } = await import("node:util");
  const secrets = secretsToBlank(env, Object.entries(options.secrets ?? {}));
  const filter = new OutputFilter(secrets, stripVTControlCharacters);
  const log = options.log === undefined ? undefined : new OutputLog(options.log);
  const end = new OutputEnd();
  return {
    add(piece: string, isLast?: boolean): void {
      const text = filter.pass(piece, isLast);
      if (!text) return;
      end.add(text);
      log?.add(text);
      options.printed?.(text);
    },
    get end(): string {
      return end.text;
    },
    [Symbol.dispose]: () => log?.[Symbol.dispose](),
  };
}

/** Takes colours and secrets out of text that comes in pieces, wherever the pieces end. */
export class OutputFilter {
  readonly #names: Map<string, string>;
  readonly #pattern?: RegExp;
  readonly #stripColours: (text: string) => string;
  #openEscape = "";
  #held = "";

  /** Each secret is a name and a value, and the longest comes first. */
  constructor(secrets: readonly [string, string][], stripColours: (text: string) => string) {
    this.#names = new Map(secrets.map(([name, value]) => [value, name]));
    this.#stripColours = stripColours;
    const values = [...this.#names.keys()].map((value) => RegExp.escape(value));
    if (values.length > 0) this.#pattern = new RegExp(values.join("|"), "g");
  }

  /** Gives what is safe to show so far. With `isLast`, that is all that is left. */
  pass(piece: string, isLast = false): string {
    const raw = this.#openEscape + piece;
    const whole = isLast ? raw : raw.replace(OPEN_ESCAPE, "");
    this.#openEscape = raw.slice(whole.length);
    const text = this.#held + this.#stripColours(whole).replaceAll("\0", "");
    const unsure = isLast ? text.length : this.#startOfOpenSecret(text);
    let [safe, done] = ["", 0];
    for (const { 0: value, index } of this.#pattern ? text.matchAll(this.#pattern) : []) {
      if (index >= unsure) break;
      safe += `${text.slice(done, index)}[${this.#names.get(value)}]`;
      done = index + value.length;
    }
    this.#held = text.slice(Math.max(done, unsure));
    return safe + text.slice(done, unsure);
  }

  #startOfOpenSecret(text: string): number {
    let start = text.length;
    for (const value of this.#names.keys()) {
      let at = text.indexOf(value[0], text.length - value.length + 1);
      while (at !== -1 && !value.startsWith(text.slice(at))) at = text.indexOf(value[0], at + 1);
      if (at !== -1) start = Math.min(start, at);
    }
    return start;
  }
}

/** The end of an output, short enough for a message. */
class OutputEnd {
  #end = "";
  #dropped = false;

  add(text: string): void {
    // More is held than is given, because blank lines at the end don't count.
    const joined = this.#end + text;
    this.#end = joined.slice(-4 * OUTPUT_CHARS);
    this.#dropped ||= this.#end.length < joined.length;
  }

  get text(): string {
    const end = this.#end.trimEnd();
    if (!this.#dropped && end.length <= OUTPUT_CHARS) return end;
    const mark = "[the start of the output is cut]\n";
    return mark + end.slice(mark.length - OUTPUT_CHARS).toWellFormed();
  }
}

/** A file with a whole output, or with the start and the end of one that is over 10 MB. */
class OutputLog implements Disposable {
  readonly #path: string;
  readonly #file: Deno.FsFile;
  #room = HALF_LOG_BYTES;
  /** The end waits here, where byte `n` of what follows the start is at `n` modulo the length. */
  #ring?: Uint8Array;
  #ringBytes = 0;

  constructor(path: string) {
    this.#path = path;
    this.#file = onDisk(`write ${path}`, () => {
      Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      return Deno.openSync(path, { write: true, createNew: true, mode: 0o600 });
    });
  }

  add(text: string): void {
    const bytes = new TextEncoder().encode(text);
    const start = bytes.subarray(0, this.#room);
    this.#write(start);
    this.#room -= start.length;
    for (let rest = bytes.subarray(start.length); rest.length > 0;) {
      const at = this.#ringBytes % HALF_LOG_BYTES;
      const part = rest.subarray(0, HALF_LOG_BYTES - at);
      (this.#ring ??= new Uint8Array(HALF_LOG_BYTES)).set(part, at);
      this.#ringBytes += part.length;
      rest = rest.subarray(part.length);
    }
  }

  [Symbol.dispose](): void {
    using _file = this.#file;
    if (!this.#ring) return;
    const cut = this.#ringBytes - HALF_LOG_BYTES;
    if (cut <= 0) return this.#write(this.#ring.subarray(0, this.#ringBytes));
    const mark = `\n[${cut} bytes are cut here: a log keeps the first and the last 5 MB]\n`;
    this.#write(new TextEncoder().encode(mark));
    this.#write(this.#ring.subarray(cut % HALF_LOG_BYTES));
    this.#write(this.#ring.subarray(0, cut % HALF_LOG_BYTES));
  }

  #write(bytes: Uint8Array): void {
    onDisk(`write ${this.#path}`, () => {
      for (let at = 0; at < bytes.length;) at += this.#file.writeSync(bytes.subarray(at));
    });
  }
}
