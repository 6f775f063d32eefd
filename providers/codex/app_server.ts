/** The JSON-RPC connection to `codex app-server`. */
import { LiveProgram } from "../adapter/live_program.ts";
import type { Json, ProviderProcess } from "../contract.ts";

export class AppServer extends LiveProgram {
  #lastId = 0;

  constructor(process: ProviderProcess) {
    // A goal or a subagent can go on working after the turn.
    super(process, (line) => /^(turn|item)\/started$/.test(line.string("method") ?? ""));
  }

  /** Sends a request, and gives the id that its reply will have. */
  request(method: string, params?: object): number {
    this.send({ id: ++this.#lastId, method, params });
    return this.#lastId;
  }

  /** Sends a request outside a turn, and gives its reply, or undefined if codex exits first. */
  call(method: string, params?: object): Promise<Json | undefined> {
    const id = this.request(method, params);
    return this.find((line) => isReplyTo(id, line));
  }
}

/** The ids of codex's own requests overlap ours, but those have a `method`. */
export function isReplyTo(id: number | undefined, line: Json): boolean {
  return id !== undefined && line.number("id") === id && !line.string("method");
}
