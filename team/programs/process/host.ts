import { dirname, join } from "node:path";
import { exitFailure, failure } from "../../../providers/adapter/failure.ts";
import { withoutSlashCommand } from "../../../providers/adapter/invocation.ts";
import { mayChange, mayRead, mayRun } from "../../../providers/adapter/permit.ts";
import type {
  AcpAgent,
  Exit,
  Failure,
  Host,
  Invocation,
  ProviderEvent,
  ProviderProcess,
  Turn,
} from "../../../providers/contract.ts";
import { LmctlError, onDisk, reasonOf } from "../../error.ts";
import { parseJson, readJsonLines } from "../../json.ts";
import {
  childEnv,
  homeFolder,
  removePath,
  signalChild,
  startChild,
} from "../../base/platform/mod.ts";
import { endProcesses, MARK_VARIABLE, type ProcessIdentity } from "./end_processes.ts";
import type { LoadedProvider } from "./load_provider.ts";
import { RunningProgram } from "./running_program.ts";

export interface HostOptions {
  /** Where programs start. */
  dir: string;
  /** A name for this host's processes, unlike any other's. */
  mark: string;
  /** A folder for scratch files. It is created on demand, and removed with the host. */
  scratch: string;
  env?: Record<string, string | undefined>;
  signal: AbortSignal;
  chat?: Host["chat"];
  /** Called with a new program's pid, before it gets its input. */
  spawned?(pid: number): void;
  /** Called for each piece of a program's output. */
  onOutput?(): void;
}

/** The host for one turn, or for one look at a provider. Only this starts provider programs. */
export class ProviderHost implements Host {
  readonly env: Readonly<Record<string, string>>;
  readonly signal: AbortSignal;
  readonly parseJson = parseJson;
  readonly readJsonLines = readJsonLines;
  readonly failure = failure;
  readonly withoutSlashCommand = withoutSlashCommand;
  readonly mayRun = mayRun;
  readonly mayChange = mayChange;
  readonly mayRead = mayRead;
  readonly #loaded: LoadedProvider;
  readonly #options: HostOptions;
  readonly #programs: RunningProgram[] = [];
  readonly #running = new Set<Deno.ChildProcess>();
  #identity?: ProcessIdentity;
  #closed = false;
  #wasAttached = false;

  constructor(loaded: LoadedProvider, options: HostOptions) {
    this.#loaded = loaded;
    this.#options = options;
    this.signal = options.signal;
    this.env = childEnv({ ...options.env, PWD: options.dir, [MARK_VARIABLE]: options.mark });
  }

  readonly spawn = (invocation: Invocation): ProviderProcess => {
    const stdio = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
    // Its own process group keeps Ctrl-C from reaching it before lmctl has recorded why.
    const child = this.#start(invocation, { ...stdio, detached: true });
    const program = new RunningProgram(child, invocation, {
      onOutput: () => this.#options.onOutput?.(),
      endProcesses: () => this.endProcesses(),
    });
    this.#programs.push(program);
    return program;
  };

  readonly acp = (turn: Turn, agent: AcpAgent): AsyncIterable<ProviderEvent> =>
    acpTurn(this, turn, agent);

  readonly acpSession: Host["acpSession"] = async (settings, agent) =>
    (await import("./acp/turn.ts")).openAcpSession({ host: this, settings, agent });

  readonly chat = (member: string, text: string): Promise<string> =>
    this.#options.chat?.(member, text) ?? Promise.reject(new Error("There is no team to call"));

  readonly exitFailure = (exit: Exit): Failure => exitFailure(this.#loaded.provider.name, exit);

  readonly scratchFile = (name: string, text: string): string => {
    const path = join(this.#options.scratch, name);
    onDisk(`write ${path}`, () => {
      Deno.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      Deno.writeTextFileSync(path, text, { mode: 0o600 });
    });
    return path;
  };

  readonly stateDir = (): string => homeFolder("providers", this.#loaded.provider.name);

  /** Runs the program on this terminal, and gives its exit code. */
  async attach(invocation: Invocation): Promise<number> {
    this.#wasAttached = true;
    return (await this.#start(invocation, {}).status).code;
  }

  /** Ends every process that was started here, and all that those started. */
  async endProcesses(): Promise<void> {
    if (!this.#identity) return;
    try {
      await endProcesses(this.#identity, { hasExited: this.#running.size === 0 });
    } finally {
      for (const child of this.#running) signalChild(child, "SIGKILL");
    }
  }

  /** Waits for the programs to exit, and ends those that take too long. */
  async finishPrograms(): Promise<void> {
    await Promise.allSettled(this.#programs.splice(0).map((program) => program.finish()));
  }

  /** Lets the programs exit by themselves, or with `force` ends them now. What they left is ended. */
  async close(force: boolean): Promise<void> {
    this.#closed = true;
    try {
      if (force) await this.endProcesses();
    } finally {
      await this.finishPrograms();
      // What a person started from the provider's own terminal, such as a browser, is theirs.
      const ending = !force && !this.#wasAttached && this.endProcesses();
      try {
        removePath(this.#options.scratch);
      } finally {
        await ending;
      }
    }
  }

  #start(invocation: Invocation, options: Deno.CommandOptions): Deno.ChildProcess {
    this.signal.throwIfAborted();
    const [program, ...leading] = this.#loaded.program;
    if (this.#closed) throw new Error("the turn has ended");
    if (!program) throw new Error("it has no `command` to start");
    let child: Deno.ChildProcess;
    try {
      child = startChild(program, {
        ...options,
        args: [...leading, ...invocation.args],
        cwd: this.#options.dir,
        env: childEnv({ ...this.#options.env, ...this.env, ...invocation.env }),
      });
    } catch (thrown) {
      throw startError(this.#loaded, thrown);
    }
    this.#running.add(child);
    child.status.finally(() => this.#running.delete(child));
    this.#identity = { mark: this.#options.mark, pid: child.pid, startedAt: Date.now() };
    this.#options.spawned?.(child.pid);
    return child;
  }
}

async function* acpTurn(host: Host, turn: Turn, agent: AcpAgent): AsyncIterable<ProviderEvent> {
  const { runAcpTurn } = await import("./acp/turn.ts");
  yield* runAcpTurn(host, turn, agent);
}

function startError({ provider, program }: LoadedProvider, thrown: unknown): LmctlError {
  if (thrown instanceof Deno.errors.NotFound) {
    return new LmctlError("not_installed", `\`${program[0]}\` is not on PATH`, {
      hint: provider.installHint ? `install it with \`${provider.installHint}\`` : "install it",
    });
  }
  if (thrown instanceof Deno.errors.NotCapable) {
    return new LmctlError("not_installed", `lmctl may not run \`${program[0]}\``, {
      hint: "it only runs listed programs that were on PATH when it started; start it again",
    });
  }
  return new LmctlError("provider_error", `\`${program[0]}\` didn't start: ${reasonOf(thrown)}`);
}
