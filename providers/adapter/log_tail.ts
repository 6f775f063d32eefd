import type { Host, Json } from "../contract.ts";

const NEWLINE = 10;

/** Follows files of JSON lines that a running CLI appends to, reading only their new ends. */
export class LogTail {
  readonly #paths: () => Iterable<string>;
  readonly #host: Host;
  readonly #offsets = new Map<string, number>();

  /**
   * `paths` may name files that don't exist yet, and more of them later. What the `earlier` ones
   * hold now is passed over.
   */
  constructor(paths: () => Iterable<string>, host: Host, earlier: Iterable<string> = paths()) {
    this.#paths = paths;
    this.#host = host;
    for (const path of earlier) this.#offsets.set(path, sizeOf(path));
  }

  /** The whole rows written since the last call. */
  *news(): Generator<{ path: string; row: Json }> {
    for (const path of this.#paths()) {
      const offset = this.#offsets.get(path) ?? 0;
      const bytes = new Uint8Array(Math.max(0, sizeOf(path) - offset));
      if (bytes.length === 0) continue;
      using file = Deno.openSync(path);
      file.seekSync(offset, Deno.SeekMode.Start);
      file.readSync(bytes);
      const whole = bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1);
      this.#offsets.set(path, offset + whole.length);
      for (const line of new TextDecoder().decode(whole).split("\n")) {
        if (line) yield { path, row: this.#host.parseJson(line) };
      }
    }
  }
}

function sizeOf(path: string): number {
  try {
    return Deno.statSync(path).size;
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return 0;
    throw error;
  }
}
