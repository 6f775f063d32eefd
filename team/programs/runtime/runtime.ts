import { Liveness } from "../../base/locks/mod.ts";
import { LiveSettings, type Settings } from "../../base/settings/mod.ts";
import { type MemberRef, Store } from "../../base/store/mod.ts";
import { type JsonConnection, Supervisor } from "../../base/supervisor/mod.ts";
import { after } from "../../time.ts";
import type { RunningTurn } from "./running_turn.ts";
import { WarmPool } from "./warm_pool.ts";

/** Who asks for something: an operator, a member inside its turn, or the relay for a member. */
export interface Caller {
  runtime: Runtime;
  /** Where relative paths start. */
  cwd: string;
  /** Aborts when this caller's calls are to be cancelled. */
  signal: AbortSignal;
  turn?: RunningTurn;
  /** The member whose queued mail is being delivered. */
  onBehalfOf?: MemberRef;
  /** Until when the call above this one would wait for a usage limit, and so this one does too. */
  waitsUntil?: number;
  /** The `--check` commands that an operator gave for this call or one above it. */
  givenChecks?: readonly string[];
  /** The operator's `--notify`, which replaces the setting for all that the call sets off. */
  notifyCommand?: string;
  /** The operator's `--ask`: a person is expected, and a member waits this long for an answer. */
  askMs?: number;
}

/** The commands that members use. The runtime offers them, but doesn't know them. */
export interface MemberCommands {
  /** The command line that starts this same lmctl. */
  self(): readonly string[];
  /** Answers a member's connection to the supervisor. */
  serve(connection: JsonConnection, caller: Caller): Promise<void>;
  /** Sends a message for a provider that runs in process. */
  chat(caller: Caller, member: string, text: string): Promise<string>;
}

const SETTINGS_CHECK_MS = 1000;

/** What one lmctl process holds while it works on teams. */
export class Runtime {
  readonly store: Store = new Store();
  /** Work refreshes these as it starts, and a timer does so for the work that is under way. */
  readonly liveSettings: LiveSettings;
  readonly commands: MemberCommands;
  readonly supervisor: Supervisor = new Supervisor();
  /** The providers' processes that wait for a next turn. */
  readonly warm: WarmPool;
  /** The turns that run in this process. */
  readonly turns: Set<RunningTurn> = new Set();
  /** What went wrong in the background, for the command to show before it exits. */
  readonly warnings: Set<string> = new Set();
  /** The folder that the operator started this process in. */
  readonly startFolder: string = Deno.cwd();
  readonly #calls = new Set<Promise<unknown>>();
  readonly #timers = new DisposableStack();
  #liveness?: Liveness;

  private constructor(commands: MemberCommands, settings: LiveSettings) {
    this.commands = commands;
    this.liveSettings = settings;
    // Only `setInterval` can let an idle script end, and most commands are over before they need it.
    this.#timers.use(after(SETTINGS_CHECK_MS, () => {
      const timer = setInterval(() => settings.refresh(), SETTINGS_CHECK_MS);
      Deno.unrefTimer(this.#timers.adopt(timer, clearInterval));
      settings.refresh();
    }));
    this.warm = new WarmPool(this.store, settings, (warning) => this.warnings.add(warning));
  }

  static async open(commands: MemberCommands): Promise<Runtime> {
    return new Runtime(commands, await LiveSettings.open());
  }

  get settings(): Settings {
    return this.liveSettings.current;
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
    this.#timers.dispose();
    const { problem } = this.liveSettings;
    if (problem) this.warnings.add(`the earlier settings stayed in force: ${problem.explanation}`);
    await this.warm[Symbol.asyncDispose]();
    this.supervisor[Symbol.dispose]();
    this.#liveness?.[Symbol.dispose]();
    this.store[Symbol.dispose]();
  }
}
