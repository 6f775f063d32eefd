import type { Failure, LiveSession, ProviderEvent } from "../../providers/contract.ts";
import { LmctlError } from "../error.ts";
import { asProviderFault, checkEvent } from "../programs/process/mod.ts";
import { SessionProcess } from "../programs/runtime/mod.ts";
import { settlesWithin } from "../time.ts";

/** How long a live program may take to stop when it is asked to, before it is ended. */
const INTERRUPT_MS = 2000;

/** The events that show that the model has read the message. */
const FROM_MODEL: readonly ProviderEvent["type"][] = [
  "text",
  "delta",
  "tool",
  "approval",
  "result",
];

/** One message to a provider, and its events. A turn has a further one for late steering. */
export class Exchange {
  /** The open session that it runs in, unless the provider runs one program a message. */
  readonly live?: LiveSession;
  /** Whether it goes on with a session that there was before. */
  readonly resumes: boolean;
  /** Whether the model has shown that it has the message. */
  reachedModel = false;
  interrupted = false;
  /** Why a warm program was given up. It read the login at its start, and that may have changed. */
  staleLogin?: Failure;
  readonly #process: SessionProcess;
  readonly #events: AsyncIterator<unknown>;
  readonly #end = Promise.withResolvers<void>();
  readonly #reused: boolean;
  #hasSession = false;
  #ended = false;
  #stoppedByItself = true;
  #abandon?: () => void;

  constructor(
    process: SessionProcess,
    events: AsyncIterable<unknown>,
    { resumes, reused }: { resumes: boolean; reused: boolean },
  ) {
    this.live = process.live;
    this.resumes = resumes;
    this.#reused = reused;
    this.#process = process;
    this.#events = events[Symbol.asyncIterator]();
  }

  get running(): boolean {
    return !this.#ended && !this.interrupted;
  }

  /** Whether there would be a session to go on with after an interrupt. */
  get resumable(): boolean {
    return this.reachedModel || (this.live ? this.#hasSession : this.resumes);
  }

  /** A program that was ended before the model spoke may not have saved the message. */
  get mayHaveLostMessage(): boolean {
    return !this.reachedModel && !(this.live && this.#stoppedByItself);
  }

  /** Whether it went to a program that had died just before, while it was idle. */
  get foundDead(): boolean {
    return this.#reused && !this.#hasSession && !this.reachedModel && !this.live?.usable &&
      !this.interrupted;
  }

  /** The checked events, until they end or their program is ended for an interrupt. */
  async *events(): AsyncGenerator<ProviderEvent> {
    try {
      for (let next = await this.#next(); !next.done; next = await this.#next()) {
        const event = checkEvent(next.value);
        if (!event) continue;
        this.#hasSession ||= event.type === "session";
        this.reachedModel ||= FROM_MODEL.includes(event.type);
        if (this.#reused && event.type === "failure" && event.kind === "auth_required") {
          this.staleLogin = event;
          return this.#process.stop(new LmctlError("auth_required", event.message));
        }
        yield event;
      }
    } catch (thrown) {
      throw asProviderFault(thrown);
    } finally {
      this.#ended = true;
      this.#end.resolve();
      // This isn't awaited, so that a provider's clean-up can't hold the turn up.
      this.#events.return?.().catch(() => {});
    }
  }

  /** Asks a live program to stop. Any other is ended, and so is one that doesn't stop in time. */
  async interrupt(): Promise<void> {
    const asked = this.running ? this.#askToStop() : this.live !== undefined;
    if (this.#ended || (asked && await settlesWithin(this.#end.promise, INTERRUPT_MS))) return;
    this.#ended = true;
    this.#stoppedByItself = false;
    this.#process.stop(new LmctlError("interrupted", "The turn was interrupted"));
    this.#abandon?.();
  }

  #askToStop(): boolean {
    this.interrupted = true;
    try {
      this.live?.interrupt();
      return this.live !== undefined;
    } catch {
      // Its program is ended instead.
      return false;
    }
  }

  #next(): Promise<IteratorResult<unknown>> {
    return new Promise((resolve, reject) => {
      this.#abandon = () => resolve({ done: true, value: undefined });
      if (this.#ended) this.#abandon();
      else this.#events.next().then(resolve, reject);
    });
  }
}
