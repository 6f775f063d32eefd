import type { ProviderEvent } from "../../providers/contract.ts";
import { capError, type Meter } from "../budget/mod.ts";
import { LmctlError } from "../error.ts";
import { checkEvent } from "../process/mod.ts";
import { settlesWithin } from "../time.ts";
import type { ActiveTurn } from "./active.ts";
import { failureError } from "./failure.ts";

type SessionEvent = Extract<ProviderEvent, { type: "session" }>;

/** A turn that passes a cap with its last request still gets this long to hand in its reply. */
const OVER_CAP_GRACE_MS = 1000;
const OBSERVE_MS = 30_000;
const DENIALS_KEPT = 50;

/** Runs a provider through one turn, and decides from its events what really happened. */
export class Drive {
  sessionId?: string;
  memo?: string;
  readonly denied: string[] = [];
  /** Called when the session gets an id that the teamfile doesn't have. */
  onNewSession?: (id: string) => void;
  readonly #turn: ActiveTurn;
  readonly #meter: Meter;
  #capped = false;
  #overCap?: { error: LmctlError; since: number };

  constructor(turn: ActiveTurn, meter: Meter) {
    this.#turn = turn;
    this.#meter = meter;
    this.sessionId = turn.prepared.session?.id;
    this.memo = turn.prepared.session?.memo;
  }

  /** Gives the reply, or throws. It doesn't count on the provider to notice a stop. */
  async run(text: string): Promise<string> {
    const { signal } = this.#turn.host;
    signal.throwIfAborted();
    const stopped = Promise.withResolvers<never>();
    const stop = (): void => stopped.reject(signal.reason);
    signal.addEventListener("abort", stop);
    try {
      return await Promise.race([this.#read(this.#start(text)), stopped.promise]);
    } finally {
      signal.removeEventListener("abort", stop);
    }
  }

  /** Asks which model ran, if the events didn't say. The reply is in, so nothing here may fail. */
  async observeModel(): Promise<void> {
    const { host, request, prepared } = this.#turn;
    const { sessionId: id, memo } = this;
    if (this.#meter.model !== undefined || id === undefined) return;
    const observe = async (): Promise<void> => {
      await host.finishPrograms();
      const model = await prepared.loaded.provider.observeModel(
        { id, dir: request.dir, memo },
        host,
      );
      if (typeof model === "string" && model) this.#meter.report({}, model);
    };
    await settlesWithin(observe(), OBSERVE_MS);
  }

  /** Saves usage, and stops a turn that has been over a cap for longer than its grace. */
  tick(): void {
    this.#meter.save();
    // For the next tick to save, and so that the catalog loads while the provider is at work.
    // The turn's end estimates again, and reports a failure.
    this.#meter.estimate().catch(() => {});
    const over = this.#overCap;
    if (over && Date.now() - over.since >= OVER_CAP_GRACE_MS) this.#turn.stop(over.error);
  }

  #start(text: string): AsyncIterator<unknown> {
    const { host, request, prepared: { loaded: { provider }, session } } = this.#turn;
    const left = this.#meter.caps().map((cap) => cap.maxUsd - cap.spentUsd);
    this.#capped = left.length > 0;
    const turn = { ...request, text, budgetUsd: this.#capped ? Math.min(...left) : undefined };
    const events = session
      ? provider.resume({ ...turn, session }, host)
      : provider.launch(turn, host);
    return events[Symbol.asyncIterator]();
  }

  async #read(events: AsyncIterator<unknown>): Promise<string> {
    const turn = this.#turn;
    try {
      for (let next = await events.next(); !next.done; next = await events.next()) {
        turn.host.signal.throwIfAborted();
        turn.heardAt = Date.now();
        const event = checkEvent(next.value);
        if (event?.type === "failure") throw failureError(turn, event);
        if (event?.type === "result") return this.#finish(event.text, event.model);
        if (event) await this.#take(event);
      }
    } finally {
      // Not awaited: a provider's clean-up can't be allowed to hold the turn up.
      events.return?.().catch(() => {});
    }
    throw new Error("it ended without finishing the turn");
  }

  #finish(reply: string, model: string | undefined): string {
    if (this.sessionId === undefined) throw new Error("it gave no session id");
    this.#overCap = undefined;
    if (model) this.#meter.report({}, model);
    return reply;
  }

  async #take(event: ProviderEvent): Promise<void> {
    const turn = this.#turn;
    if (event.type === "session") this.#follow(event);
    if (event.type === "text") turn.note("text", event.text);
    if (event.type === "retry") turn.note("retry", event.message);
    if (event.type === "tool") {
      const call = [event.name, event.detail].filter(Boolean).join(" ");
      turn.note(event.denied ? "denied" : "tool", call);
      if (event.denied && this.denied.length < DENIALS_KEPT) this.denied.push(turn.redact(call));
      // A tool call is always followed by another paid request.
      if (this.#overCap) throw this.#overCap.error;
    }
    if (event.type === "usage") {
      this.#meter.report(event.usage, event.model);
      if (!this.#capped || this.#overCap) return;
      await this.#meter.estimate();
      if (!this.#meter.usage.costUsd) return;
      this.#meter.save();
      const error = capError(this.#meter.caps());
      if (error) this.#overCap = { error, since: Date.now() };
    }
  }

  #follow({ id, moved, memo }: SessionEvent): void {
    if (id !== this.sessionId) {
      if (this.#turn.prepared.session && !moved) {
        throw failureError(this.#turn, {
          kind: "session_not_found",
          message: `it started the empty session "${id}" in place of "${this.sessionId}"`,
        });
      }
      this.sessionId = id;
      this.onNewSession?.(id);
    }
    this.memo = memo ?? this.memo;
  }
}
