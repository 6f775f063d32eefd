import { join } from "node:path";
import type { Host, Turn } from "../../providers/contract.ts";
import { type LoadedProvider, ProviderHost } from "../process/mod.ts";
import { JsonConnection } from "../supervisor/mod.ts";
import { launcherFolder } from "./launcher.ts";
import { routeRequest, routeVariables } from "./routes.ts";
import { Runtime } from "./runtime.ts";

/** What a provider's process needs from the turn that is using it. */
export interface Borrower {
  /** Aborts when the turn is stopped. */
  signal: AbortSignal;
  /** Answers a connection that the member makes to the supervisor. */
  serve(connection: JsonConnection): Promise<void>;
  chat?: Host["chat"];
  spawned?(pid: number): void;
  /** Called for each piece of output. */
  heard(): void;
}

export interface ProcessSettings {
  loaded: LoadedProvider;
  dir: string;
  /** A name for the process and its children, unlike any other's. */
  mark: string;
  sessionId?: string;
}

/**
 * Owns a provider's program for one session, with its scratch files and its token. A turn borrows
 * it, and the member's calls reach the supervisor only while a turn does.
 */
export class SessionProcess {
  readonly host: ProviderHost;
  /** The part of a provider's request that names the team's tools and commands. */
  readonly routes: Pick<Turn, "mcp" | "teamCommands">;
  readonly #token: Disposable;
  readonly #stop = new AbortController();
  #borrower?: Borrower;

  constructor({ commands, supervisor, liveness }: Runtime, settings: ProcessSettings) {
    const { loaded, dir, mark, sessionId } = settings;
    const launchers = loaded.program.length > 0 ? launcherFolder(commands.self()) : "";
    const token = supervisor.open(async (connection) => await this.#borrower?.serve(connection));
    this.#token = token;
    this.routes = routeRequest(launchers, CALL_TIMEOUT_MS);
    this.host = new ProviderHost(loaded, {
      dir,
      mark,
      scratch: join(liveness.folder, mark),
      env: { ...routeVariables(launchers, token.address), LMCTL_SELF_SESSIONID: sessionId },
      signal: this.#stop.signal,
      chat: (member, text) =>
        this.#borrower?.chat?.(member, text) ??
          Promise.reject(new Error("There is no team to call")),
      spawned: (pid) => this.#borrower?.spawned?.(pid),
      heard: () => this.#borrower?.heard(),
    });
  }

  /** Lends the process until the result is disposed of. Stopping the borrower stops the process. */
  lendTo(borrower: Borrower): Disposable {
    const stop = (): void => this.#stop.abort(borrower.signal.reason);
    if (borrower.signal.aborted) stop();
    borrower.signal.addEventListener("abort", stop);
    this.#borrower = borrower;
    return {
      [Symbol.dispose]: () => {
        borrower.signal.removeEventListener("abort", stop);
        this.#borrower = undefined;
      },
    };
  }

  /** Lets the program exit by itself. If it was stopped, ends it and its children now. */
  async close(): Promise<void> {
    using _token = this.#token;
    await this.host.close(this.#stop.signal.aborted);
  }
}

const CALL_TIMEOUT_MS = 24 * 60 * 60 * 1000;
