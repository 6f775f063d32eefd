import type { Caller, LiveTurn } from "./caller.ts";
import { Liveness } from "./locks/liveness.ts";
import { readSettings, type Settings } from "./settings.ts";
import { Store } from "./store/store.ts";
import { Supervisor } from "./supervisor/supervisor.ts";
import type { Wire } from "./supervisor/wire.ts";

/** The commands that members use. The runtime offers them, but doesn't know them. */
export interface Frontend {
  /** The command line that starts this same lmctl. */
  self(): readonly string[];
  /** The names of the MCP tools. */
  tools: readonly string[];
  /** The shell commands that do the same, as prefixes. */
  teamCommands: readonly string[];
  /** Answers a member's connection to the supervisor. */
  serve(wire: Wire, caller: Caller): Promise<void>;
  /** Sends a message for a provider that runs in process. */
  chat(caller: Caller, member: string, text: string): Promise<string>;
}

/** What one lmctl process holds while it works on teams. */
export class Runtime {
  readonly store: Store = new Store();
  readonly settings: Settings;
  readonly frontend: Frontend;
  readonly supervisor: Supervisor = new Supervisor();
  /** The turns that run in this process. */
  readonly turns: Set<LiveTurn> = new Set();
  readonly #calls = new Set<Promise<unknown>>();
  #liveness?: Liveness;

  private constructor(frontend: Frontend, settings: Settings) {
    this.frontend = frontend;
    this.settings = settings;
  }

  static async open(frontend: Frontend): Promise<Runtime> {
    return new Runtime(frontend, await readSettings());
  }

  /** Made on first use: a command that only looks leaves no file behind. */
  get liveness(): Liveness {
    return this.#liveness ??= new Liveness();
  }

  /** Keeps the runtime open until a call has ended, even if its caller goes away. */
  track<T>(call: Promise<T>): Promise<T> {
    const forget = (): boolean => this.#calls.delete(call);
    this.#calls.add(call);
    call.then(forget, forget);
    return call;
  }

  /** Resolves once every tracked call has ended, with those that they set off. */
  async idle(): Promise<void> {
    while (this.#calls.size > 0) await Promise.allSettled(this.#calls);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.idle();
    this.supervisor[Symbol.dispose]();
    this.#liveness?.[Symbol.dispose]();
    this.store[Symbol.dispose]();
  }
}
