import { join } from "node:path";
import type { Host } from "../contract.ts";

/**
 * A private folder for files that a CLI names to the model. Its path is the same in each of a
 * session's turns, which a scratch file's is not: a new path would void the vendor's prompt cache.
 */
export class ContextFolder implements Disposable {
  readonly path: string;

  constructor(host: Host, sessionId: string) {
    this.path = join(host.stateDir(), `session-${sessionId.replace(/[^\w-]/g, "_").slice(0, 200)}`);
    // A terminal, or a turn that was killed, leaves its files behind.
    this[Symbol.dispose]();
    Deno.mkdirSync(this.path, { mode: 0o700 });
  }

  /** Writes a file, and gives its absolute path. */
  write(name: string, text: string): string {
    const path = join(this.path, name);
    Deno.mkdirSync(join(path, ".."), { recursive: true });
    Deno.writeTextFileSync(path, text);
    return path;
  }

  [Symbol.dispose](): void {
    try {
      Deno.removeSync(this.path, { recursive: true });
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound)) throw error;
    }
  }
}
