import { join } from "node:path";
import type { ProviderEvent, Session, Turn } from "../../providers/contract.ts";
import { runProgram } from "../platform/mod.ts";
import { checkEvent, type LoadedProvider, MARK_VARIABLE, ProviderHost } from "../process/mod.ts";
import type { Caller } from "../runtime/mod.ts";
import { launcherFolder, routeRequest, routeVariables } from "../supervisor/mod.ts";

/** A provider under test, and where it works. */
export interface Subject {
  caller: Caller;
  loaded: LoadedProvider;
  dir: string;
  model?: string;
}

/** How a probe's turn went. With no `end`, the events stopped short. */
export interface Heard {
  session?: Session;
  /** Whether a resume ran in another session, with no word that the conversation moved. */
  strayed: boolean;
  model?: string;
  end?: Extract<ProviderEvent, { type: "result" | "failure" }>;
}

const LIMIT_MS = 180_000;

/** One turn on the real host, but outside any team: nothing is stored and no call gets through. */
export class TestTurn {
  readonly host: ProviderHost;
  /** Resolves at the provider's first sign of life. */
  readonly begun: Promise<void>;
  readonly #subject: Subject;
  readonly #request: Omit<Turn, "text">;
  readonly #token: Disposable;
  readonly #stop = new AbortController();
  readonly #begin: () => void;
  readonly #pids: number[] = [];

  constructor(subject: Subject) {
    const { caller: { runtime, signal }, loaded, dir, model } = this.#subject = subject;
    const { commands, liveness, supervisor } = runtime;
    ({ promise: this.begun, resolve: this.#begin } = Promise.withResolvers<void>());
    const launchers = launcherFolder(commands.self());
    const mark = crypto.randomUUID();
    // With no turn to belong to, the agent's `lmctl` would act as the operator.
    const token = this.#token = supervisor.open(() => Promise.resolve());
    this.host = new ProviderHost(loaded, {
      dir,
      mark,
      scratch: join(liveness.folder, mark),
      env: routeVariables(launchers, token.address),
      signal: AbortSignal.any([signal, this.#stop.signal, AbortSignal.timeout(LIMIT_MS)]),
      spawned: (pid) => this.#pids.push(pid),
      heard: this.#begin,
    });
    this.#request = {
      dir,
      model,
      systemPrompt: "This is a connection test. Use no tools, and keep each answer short.",
      access:
        (["read", "edit"] as const).find((level) => loaded.provider.access?.includes(level)) ??
          "full",
      allow: [],
      writable: [],
      ...routeRequest(launchers, commands, LIMIT_MS),
    };
  }

  /** Runs the turn until the provider itself lets go, even after `cancel`. */
  async turn(text: string, session?: Session): Promise<Heard> {
    const { provider } = this.#subject.loaded;
    const turn = { ...this.#request, text };
    const heard: Heard = { session, strayed: false };
    const events = session
      ? provider.resume({ ...turn, session }, this.host)
      : provider.launch(turn, this.host);
    for await (const yielded of events) {
      this.#begin();
      const event = checkEvent(yielded);
      if (event?.type === "session") {
        const { id, moved, memo = heard.session?.memo } = event;
        if (session && id !== heard.session?.id && !moved) return { ...heard, strayed: true };
        heard.session = { id, dir: turn.dir, memo };
      }
      if (event?.type === "usage" || event?.type === "result") {
        heard.model = event.model ?? heard.model;
      }
      if (event?.type === "result" || event?.type === "failure") return { ...heard, end: event };
    }
    return heard;
  }

  /** Gives what `work` does, unless the time runs out or the user interrupts first. */
  inTime<T>(work: T | Promise<T>): Promise<T> {
    const { signal } = this.host;
    return new Promise((resolve, reject) => {
      Promise.resolve(work).then(resolve, reject);
      signal.throwIfAborted();
      signal.addEventListener("abort", () => reject(signal.reason));
    });
  }

  /** Stops the turn as Ctrl-C would, and gives the pids of its processes that still run. */
  async cancel(): Promise<number[]> {
    this.#stop.abort(new Error("the turn was cancelled"));
    await this.host.close(true);
    const mark = `${MARK_VARIABLE}=${this.host.env[MARK_VARIABLE]}`;
    const { stdout } = await runProgram("ps", ["axeww", "-o", "pid=", "-o", "command="]);
    return stdout.split("\n")
      .filter((row) => row.includes(mark) || this.#pids.includes(parseInt(row)))
      .map((row) => parseInt(row));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#token[Symbol.dispose]();
    await this.host.close(this.host.signal.aborted);
  }
}
