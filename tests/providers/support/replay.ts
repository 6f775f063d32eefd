/** Runs a provider on recorded output, for endings that are slow or hard to get from a real CLI. */
import { dirname, join } from "node:path";
import { OutputLine, parseJson, readJsonLines } from "../../../team/json.ts";

/** One run of the program. A line is text, a JSON value, or a function to run at that point. */
export interface Recording {
  lines?: unknown[];
  code?: number;
  stderr?: string;
}

/** A host with a temporary `HOME`, whose programs play the recordings in order. */
export class Replay implements Disposable {
  readonly env = { HOME: Deno.realPathSync(Deno.makeTempDirSync()) };
  readonly signal = new AbortController().signal;
  readonly parseJson = parseJson;
  readonly readJsonLines = readJsonLines;
  readonly invocations = [];
  readonly #recordings: Recording[];

  constructor(...recordings: Recording[]) {
    this.#recordings = recordings;
  }

  /** The events of one turn: a resume if `changes` has a session. */
  run(provider, changes = {}) {
    const mcp = { name: "lmctl", command: "/x", args: [], envNames: [], tools: [], timeoutMs: 1 };
    const lists = { allow: [], writable: [], teamCommands: [] };
    const basics = { text: "hi", dir: this.env.HOME, systemPrompt: "role", access: "edit" };
    const turn = { ...basics, ...lists, mcp, ...changes };
    return Array.fromAsync(provider[turn.session ? "resume" : "launch"](turn, this));
  }

  /** Adds text, or rows as JSON lines, to a file under `HOME`. */
  append(name: string, content: string | unknown[]): string {
    const path = join(this.env.HOME, name);
    const text = Array.isArray(content)
      ? content.map((row) => `${JSON.stringify(row)}\n`).join("")
      : content;
    Deno.mkdirSync(dirname(path), { recursive: true });
    Deno.writeTextFileSync(path, text, { append: true });
    return path;
  }

  scratchFile(name: string, text: string): string {
    return this.append(join("scratch", name), text);
  }

  spawn(invocation) {
    this.invocations.push(invocation);
    const { lines = [], code = 0, stderr = "" } = this.#recordings.shift();
    return {
      finish: () => Promise.resolve({ code, stderr }),
      *[Symbol.iterator]() {
        for (const line of lines) {
          if (typeof line === "function") line();
          else {yield new OutputLine(
              "stdout",
              typeof line === "string" ? line : JSON.stringify(line),
            );}
        }
      },
    };
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.env.HOME, { recursive: true });
  }
}
