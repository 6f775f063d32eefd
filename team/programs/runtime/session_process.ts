import { join } from "node:path";
import type { Host, LiveSession, Turn } from "../../../providers/contract.ts";
import { Liveness } from "../../base/locks/mod.ts";
import { type LoadedProvider, type ProcessIdentity, ProviderHost } from "../process/mod.ts";
import {
  JsonConnection,
  listenInFolder,
  Supervisor,
  type TurnToken,
} from "../../base/supervisor/mod.ts";
import { settlesWithin } from "../../time.ts";
import { launcherFolder, routeRequest, routeVariables } from "./routes.ts";
import { safeGitVariables } from "../sandbox/mod.ts";
import { makeSandboxPaths, type SandboxPaths } from "./sandbox_paths.ts";

/** What a provider's process needs from the turn that is using it. */
export interface Borrower {
  /** Answers a connection that the member makes to the supervisor. */
  serve(connection: JsonConnection): Promise<void>;
  /** Answers one that comes out of the member's sandbox. Without this, none can. */
  serveConfined?(connection: JsonConnection): Promise<void>;
  chat?: Host["chat"];
  spawned?(pid: number): void;
  /** Called for each piece of output. */
  onOutput(): void;
}

/** What a process needs from the lmctl that starts it. */
interface Starter {
  commands: { self(): readonly string[] };
  supervisor: Supervisor;
  liveness: Liveness;
}

export interface ProcessSettings {
  loaded: LoadedProvider;
  dir: string;
  /** A name for the process and its children, unlike any other's. */
  mark: string;
  sessionId?: string;
  /** What the member's account and servers change in the environment. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Whether the member has a sandbox. */
  isConfined?: boolean;
  /** Whether it may run commands there, as it may at `edit`. */
  hasRunTool?: boolean;
}

/**
 * Owns a provider's program for one session, with its scratch files and its token. A turn borrows
 * it, and the member's calls reach the supervisor only while a turn does.
 */
export class SessionProcess {
  readonly host: ProviderHost;
  /** The part of a provider's request that names the team's tools and commands. */
  readonly routes: Pick<Turn, "mcp" | "teamCommands">;
  /** How any lmctl can find its processes. */
  identity: ProcessIdentity;
  /** The session that the program holds open, once the provider has opened one. */
  live?: LiveSession;
  readonly #token: TurnToken;
  readonly #stop = new AbortController();
  readonly #scratch: string;
  readonly #self: readonly string[];
  #borrower?: Borrower;
  #sandboxPaths?: SandboxPaths;

  constructor({ commands, supervisor, liveness }: Starter, settings: ProcessSettings) {
    const { loaded, dir, mark, sessionId, hasRunTool } = settings;
    const launchers = loaded.program.length > 0 ? launcherFolder(commands.self()) : "";
    const token = supervisor.open(async (connection) => await this.#borrower?.serve(connection));
    this.#token = token;
    this.#scratch = join(liveness.folder, mark);
    this.#self = commands.self();
    this.identity = { mark };
    this.routes = routeRequest(launchers, { timeoutMs: CALL_TIMEOUT_MS, hasRunTool });
    this.host = new ProviderHost(loaded, {
      dir,
      mark,
      scratch: this.#scratch,
      env: {
        ...settings.isConfined && safeGitVariables(),
        ...settings.env,
        ...routeVariables(launchers, token.address),
        LMCTL_SELF_SESSIONID: sessionId,
      },
      signal: this.#stop.signal,
      chat: (member, text) =>
        this.#borrower?.chat?.(member, text) ??
          Promise.reject(new Error("There is no team to call")),
      spawned: (pid) => {
        if (!this.live) this.identity = { mark, pid, startedAt: Date.now() };
        this.#borrower?.spawned?.(pid);
      },
      onOutput: () => this.#borrower?.onOutput(),
    });
  }

  /** They are made on first use, and go with its scratch files. */
  get sandboxPaths(): SandboxPaths {
    const [scratch, self] = [this.#scratch, this.#self];
    return this.#sandboxPaths ??= makeSandboxPaths({
      scratch,
      self,
      launchers: launcherFolder(self),
    });
  }

  /** Whether it can run another turn. */
  get usable(): boolean {
    return !this.#stop.signal.aborted && this.live?.usable === true;
  }

  /** Lends the process until the result is disposed of, which also ends the member's connections. */
  lendTo(borrower: Borrower): Disposable {
    this.#borrower = borrower;
    const admitted = this.#token.admit();
    const listening = borrower.serveConfined &&
      listenInFolder(
        { folder: this.sandboxPaths.calls, safe: this.#scratch },
        borrower.serveConfined,
      );
    return {
      [Symbol.dispose]: () => {
        listening?.[Symbol.dispose]();
        if (this.#borrower !== borrower) return;
        admitted[Symbol.dispose]();
        this.#borrower = undefined;
      },
    };
  }

  /** Tells the provider to give up. `close` then ends the program without waiting for it. */
  stop(reason: unknown): void {
    this.#stop.abort(reason);
  }

  /** Lets the program exit by itself, unless it was stopped. Nothing outlives a live program. */
  async close(): Promise<void> {
    using _token = this.#token;
    if (this.live && !this.#stop.signal.aborted) {
      await settlesWithin(this.host.finishPrograms(), LIVE_EXIT_MS);
      this.stop(new Error("the session was closed"));
    }
    await this.host.close(this.#stop.signal.aborted);
  }
}

const CALL_TIMEOUT_MS = 24 * 60 * 60 * 1000;
/** How long a live program gets to exit once its input is closed, before it is sent SIGTERM. */
const LIVE_EXIT_MS = 500;
