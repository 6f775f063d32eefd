import type { LiveSession, ProviderEvent, Session, Turn } from "../../../providers/contract.ts";
import { listProcesses } from "../../base/platform/mod.ts";
import { unlessAborted } from "../../time.ts";
import { checkEvent, type LoadedProvider, MARK_VARIABLE, ProviderHost } from "../process/mod.ts";
import { type Caller, SessionProcess } from "../runtime/mod.ts";
import type { Policy } from "../sandbox/mod.ts";
import { serveSandbox, testSandbox } from "./test_sandbox.ts";

/** A provider under test, and where it works. */
export interface Subject {
  caller: Caller;
  loaded: LoadedProvider;
  dir: string;
  model?: string;
}

/** How a test turn went. With no `end`, the events stopped short. */
export interface Outcome {
  session?: Session;
  /** Whether a resume ran in another session, with no word that the conversation moved. */
  strayed: boolean;
  /** Whether it yielded a `session` event. */
  namedSession?: boolean;
  model?: string;
  end?: Extract<ProviderEvent, { type: "result" | "failure" }>;
}

const LIMIT_MS = 180_000;

/** One turn on the real host, but outside any team: nothing is stored and no call gets through. */
export class TestTurn {
  readonly host: ProviderHost;
  /** Resolves at the provider's first sign of life. */
  readonly begun: Promise<void>;
  readonly request: Omit<Turn, "text">;
  readonly #subject: Subject;
  readonly #process: SessionProcess;
  readonly #limit: AbortSignal;
  readonly #begin: () => void;
  readonly #pids: number[] = [];
  readonly #stopAtLimit = (): void => this.#process.stop(this.#limit.reason);

  /** With a policy, the turn is at `edit` if the provider has that, and in that sandbox. */
  constructor(subject: Subject, policy?: Policy) {
    const { caller: { runtime, signal }, loaded, dir, model } = this.#subject = subject;
    ({ promise: this.begun, resolve: this.#begin } = Promise.withResolvers<void>());
    this.#process = new SessionProcess(runtime, { loaded, dir, mark: crypto.randomUUID() });
    this.host = this.#process.host;
    this.#limit = AbortSignal.any([signal, AbortSignal.timeout(LIMIT_MS)]);
    this.#limit.addEventListener("abort", this.#stopAtLimit);
    signal.throwIfAborted();
    this.#process.lendTo({
      serve: async (connection) => {
        const [grant, process] = [this.request, this.#process];
        if (policy) await serveSandbox(connection, { policy, grant, process });
      },
      spawned: (pid) => this.#pids.push(pid),
      onOutput: this.#begin,
    });
    this.request = {
      dir,
      model,
      systemPrompt:
        "This is a connection test. Use no tools unless you are told to, and keep each answer short.",
      access:
        (policy ? ["edit", "read"] as const : ["read", "edit"] as const).find((level) =>
          loaded.provider.access?.includes(level)
        ) ??
          "full",
      allow: [],
      writable: [],
      ...this.#process.routes,
      ...policy && { sandbox: testSandbox(policy, this.#process) },
    };
  }

  /** Runs the turn until the provider itself lets go, even after `cancel`. */
  turn(text: string, session?: Session, more?: Pick<Turn, "images" | "schema">): Promise<Outcome> {
    const { provider } = this.#subject.loaded;
    const turn = { ...this.request, ...more, text };
    return Promise.try(() =>
      this.read(
        session
          ? provider.resume({ ...turn, session }, this.host)
          : provider.launch(turn, this.host),
        session,
      )
    );
  }

  /** Opens the session live, with a person there to be asked. */
  async open(session: Session): Promise<LiveSession | undefined> {
    const settings = { ...this.request, session, askPerson: true };
    return this.#process.live = await this.#subject.loaded.provider.live?.open(settings, this.host);
  }

  /** Reads a turn's events to their end, and shows each to `seen`. */
  async read(
    events: AsyncIterable<unknown>,
    session?: Session,
    seen?: (event: ProviderEvent) => void,
  ): Promise<Outcome> {
    const outcome: Outcome = { session, strayed: false };
    for await (const yielded of events) {
      this.#begin();
      const event = checkEvent(yielded);
      if (event) seen?.(event);
      if (event?.type === "session") {
        const { id, moved, memo = outcome.session?.memo } = event;
        if (session && id !== outcome.session?.id && !moved) return { ...outcome, strayed: true };
        outcome.session = { id, dir: this.request.dir, memo };
        outcome.namedSession = true;
      }
      if (event?.type === "usage" || event?.type === "result") {
        outcome.model = event.model ?? outcome.model;
      }
      if (event?.type === "result" || event?.type === "failure") return { ...outcome, end: event };
    }
    return outcome;
  }

  /** Gives what `work` does, unless the time runs out or the user interrupts first. */
  inTime<T>(work: T | Promise<T>): Promise<T> {
    return unlessAborted(Promise.resolve(work), this.host.signal);
  }

  /** Stops the turn as Ctrl-C would, and gives the pids of its processes that still run. */
  async cancel(): Promise<number[]> {
    this.#process.stop(new Error("the turn was cancelled"));
    await this.host.close(true);
    const mark = this.host.env[MARK_VARIABLE];
    return (await listProcesses(`${MARK_VARIABLE}=${mark}`))
      .filter(({ pid, marked }) => marked || this.#pids.includes(pid)).map(({ pid }) => pid);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#process.close();
    this.#limit.removeEventListener("abort", this.#stopAtLimit);
  }
}
