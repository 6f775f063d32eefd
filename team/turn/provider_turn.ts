import type { ProviderEvent, Turn } from "../../providers/contract.ts";
import { Meter } from "../budget/mod.ts";
import { checkEvent, ProviderHost, redactor, turnMark } from "../process/mod.ts";
import { SessionProcess } from "../runtime/mod.ts";
import { recordProviderProcess } from "../store/mod.ts";
import { settlesWithin } from "../time.ts";
import { ActiveTurn } from "./active_turn.ts";
import { failureError } from "./failure.ts";
import { providerSettings } from "./prepare.ts";
import type { PreparedTurn, TurnRequest, TurnResult } from "./request.ts";
import { type SessionWriter, sessionWriter } from "./write_session.ts";

type SessionEvent = Extract<ProviderEvent, { type: "session" }>;

const OBSERVE_MS = 30_000;
const DENIALS_KEPT = 50;

/** The provider's part of a turn. It sends the prompt, and decides from the events what happened. */
export class ProviderTurn {
  readonly turn: ActiveTurn;
  readonly prepared: PreparedTurn;
  readonly meter: Meter;
  sessionId?: string;
  memo?: string;
  readonly #request: TurnRequest;
  readonly #prompt: string;
  readonly #denied: string[] = [];
  readonly #writeSession: SessionWriter;
  #process?: SessionProcess;
  #loan?: Disposable;
  #capped = false;

  constructor(
    turn: ActiveTurn,
    { prepared, request, prompt }: { prepared: PreparedTurn; request: TurnRequest; prompt: string },
  ) {
    this.turn = turn;
    this.prepared = prepared;
    this.meter = new Meter(turn.runtime, turn, prepared.claim.member.line.model);
    this.sessionId = prepared.session?.id;
    this.memo = prepared.session?.memo;
    this.#request = request;
    this.#prompt = prompt;
    this.#writeSession = sessionWriter(prepared);
  }

  get host(): ProviderHost {
    return this.borrowProcess().host;
  }

  /** What the provider is asked for, but for the text. */
  get settings(): Omit<Turn, "text"> {
    return { ...providerSettings(this.prepared, this.#request), ...this.borrowProcess().routes };
  }

  borrowProcess(): SessionProcess {
    if (this.#process) return this.#process;
    const { turn, prepared: { loaded, grant } } = this;
    const { runtime: { store, commands, liveness }, asCaller } = turn;
    const mark = turnMark(liveness.owner, turn.id);
    const settings = { loaded, dir: grant.dir, mark, sessionId: this.sessionId };
    this.#process = new SessionProcess(turn.runtime, settings);
    this.#loan = this.#process.lendTo({
      signal: turn.signal,
      serve: (connection) => turn.awaitCall(commands.serve(connection, asCaller)),
      chat: (member, text) => turn.awaitCall(commands.chat(asCaller, member, text)),
      spawned: (pid) => store.attempt(() => recordProviderProcess(store, turn.id, pid)),
      heard: () => turn.heardAt = Date.now(),
    });
    turn.redact = redactor(this.#process.host.env);
    return this.#process;
  }

  /** Lets the process end, and prices what the turn used. */
  async returnProcess(): Promise<void> {
    using _loan = this.#loan;
    await this.#process?.close().catch(this.turn.warn);
    await this.meter.estimate().catch(this.turn.warn);
  }

  /** Sends the prompt, and gives the reply. */
  async send(): Promise<string> {
    this.turn.signal.throwIfAborted();
    const { loaded: { provider }, session } = this.prepared;
    const budgetUsd = this.meter.dollarsLeft();
    this.#capped = budgetUsd !== undefined;
    const turn = { ...this.settings, text: this.#prompt, budgetUsd };
    const events = session
      ? provider.resume({ ...turn, session }, this.host)
      : provider.launch(turn, this.host);
    const reply = await this.turn.unlessStopped(() => this.#read(events[Symbol.asyncIterator]()));
    if (this.sessionId === undefined) throw new Error("it gave no session id");
    await this.#observeModel(this.sessionId);
    if (this.#request.session === "new") this.#writeSession(this.sessionId, this.meter.model);
    return reply;
  }

  /** Saves the usage so far, and stops a turn that stays over a cap. */
  tick(): void {
    this.meter.save();
    // This loads the catalog while the provider works. The turn's end reports any failure.
    this.meter.estimate().catch(() => {});
    const passed = this.meter.capPassed();
    if (passed) this.turn.stop(passed);
  }

  result(): Omit<TurnResult, "messageId" | "replyText"> {
    const { turn, sessionId = "", meter: { model, usage } } = this;
    return { turnId: turn.id, sessionId, model, usage, denied: this.#denied };
  }

  async #read(events: AsyncIterator<unknown>): Promise<string> {
    try {
      for (let next = await events.next(); !next.done; next = await events.next()) {
        this.turn.signal.throwIfAborted();
        this.turn.heardAt = Date.now();
        const event = checkEvent(next.value);
        if (event?.type === "failure") throw failureError(this.turn, this.prepared, event);
        if (event?.type === "result") {
          this.meter.replyArrived();
          if (event.model) this.meter.report({}, event.model);
          return event.text;
        }
        if (event) await this.#take(event);
      }
    } finally {
      // This isn't awaited, so that a provider's clean-up can't hold the turn up.
      events.return?.().catch(() => {});
    }
    throw new Error("it ended without finishing the turn");
  }

  async #take(event: ProviderEvent): Promise<void> {
    const { turn, meter } = this;
    if (event.type === "session") this.#followSession(event);
    if (event.type === "text") turn.note("text", event.text);
    if (event.type === "retry") turn.note("retry", event.message);
    if (event.type === "tool") {
      const call = [event.name, event.detail].filter(Boolean).join(" ");
      turn.note(event.denied ? "denied" : "tool", call);
      if (event.denied && this.#denied.length < DENIALS_KEPT) this.#denied.push(turn.redact(call));
      // A tool call is always followed by another paid request, so there is no grace.
      const passed = meter.capPassed(0);
      if (passed) throw passed;
    }
    if (event.type === "usage") {
      meter.report(event.usage, event.model);
      if (this.#capped) await meter.checkCaps();
    }
  }

  #followSession({ id, moved, memo }: SessionEvent): void {
    if (id !== this.sessionId && this.prepared.session && !moved) {
      throw failureError(this.turn, this.prepared, {
        kind: "session_not_found",
        message: `it started the empty session "${id}" in place of "${this.sessionId}"`,
      });
    }
    const isNew = id !== this.sessionId;
    this.sessionId = id;
    this.memo = memo ?? this.memo;
    // A seed or refresh has nothing to keep until it succeeds. Any other session holds real work.
    if (!isNew || this.#request.session === "new") return;
    try {
      this.#writeSession(id, this.meter.model);
    } catch (thrown) {
      this.turn.warn(thrown);
    }
  }

  /** Asks which model ran, if the events didn't say. The reply is in, so nothing here may fail. */
  async #observeModel(id: string): Promise<void> {
    if (this.meter.model !== undefined) return;
    const { loaded: { provider }, grant: { dir } } = this.prepared;
    const observe = async (): Promise<void> => {
      await this.host.finishPrograms();
      const model = await provider.observeModel({ id, dir, memo: this.memo }, this.host);
      if (typeof model === "string" && model) this.meter.report({}, model);
    };
    await settlesWithin(observe(), OBSERVE_MS);
  }
}
