import { signalChild } from "../../team/base/platform/processes.ts";

export interface RunOptions {
  env?: Record<string, string>;
  cwd?: string;
  /** Input to send, after which the pipe closes. */
  stdin?: string | Uint8Array;
  /** Leaves the input open, for `send`. */
  keepStdin?: boolean;
  /** Closes the reading end of the output before the program starts. */
  closeStdout?: boolean;
}

/** Starts a command once its output is closed. */
const ONCE_CLOSED = ["-c", 'while (echo) 2>/dev/null; do :; done; exec "$@"', "sh"];

/** A process that a test started, with its output so far. */
export class Running {
  stdout = "";
  stderr = "";
  exited = false;
  code?: number;
  readonly pid: number;
  readonly done: Promise<{ code: number; stdout: string; stderr: string }>;
  readonly #command: string;
  readonly #child: Deno.ChildProcess;
  readonly #stdin?: WritableStreamDefaultWriter<Uint8Array>;

  constructor(program: string, args: string[], options: RunOptions) {
    const { cwd, env } = options;
    this.#command = [program, ...args].join(" ").slice(0, 200);
    const stdin = options.stdin !== undefined || options.keepStdin ? "piped" : "null";
    const stdio = { stdin, stdout: "piped", stderr: "piped" } as const;
    const child = this.#child = new Deno.Command(options.closeStdout ? "/bin/sh" : program, {
      args: options.closeStdout ? [...ONCE_CLOSED, program, ...args] : args,
      cwd,
      env,
      clearEnv: true,
      ...stdio,
    }).spawn();
    this.pid = child.pid;
    if (stdin === "piped") this.#stdin = child.stdin.getWriter();
    if (options.stdin) this.send(options.stdin);
    if (!options.keepStdin) this.closeStdin();
    const collect = async (name: "stdout" | "stderr") => {
      for await (const text of child[name].pipeThrough(new TextDecoderStream())) this[name] += text;
    };
    this.done = Promise.all([
      child.status.finally(() => this.exited = true),
      options.closeStdout ? child.stdout.cancel() : collect("stdout"),
      collect("stderr"),
    ]).then(async ([{ code }]) => {
      this.code = code;
      await this.closeStdin();
      return { code, stdout: this.stdout, stderr: this.stderr };
    });
  }

  toString() {
    const state = this.code === undefined ? "still runs" : `exited with ${this.code}`;
    return `${this.#command} ${state}:\n${this.stdout.slice(-1000)}${this.stderr.slice(-1000)}`;
  }

  send(input: string | Uint8Array) {
    this.#stdin?.write(typeof input === "string" ? new TextEncoder().encode(input) : input).catch(
      () => {},
    );
  }

  closeStdin() {
    return this.#stdin?.close().catch(() => {});
  }

  /** Sends a signal, if the process still runs, and waits for its end. */
  end(signal: Deno.Signal = "SIGTERM") {
    signalChild(this.#child, signal);
    return this.done;
  }
}
