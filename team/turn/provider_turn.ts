import { SUMMED } from "../../providers/adapter/usage.ts";
import type { LiveMessage, ProviderEvent, Turn, Usage } from "../../providers/contract.ts";
import { markAnswerTold } from "../base/store/mod.ts";
import { Meter } from "./budget/mod.ts";
import { ProviderFault, ProviderHost } from "../programs/process/mod.ts";
import { settlesWithin } from "../time.ts";
import { ActiveTurn } from "./active_turn.ts";
import { Approvals } from "./approvals.ts";
import { Exchange } from "./exchange.ts";
import { failureError } from "./failure.ts";
import { ProcessLoan } from "./process_loan.ts";
import { reportEvent } from "./report_event.ts";
import type { PreparedTurn, TurnRequest, TurnResult } from "./request.ts";
import { Steering } from "./steering.ts";
import { CARRY_ON } from "./write_prompt.ts";
import { type SessionWriter, sessionWriter } from "./write_session.ts";

type SessionEvent = Extract<ProviderEvent, { type: "session" }>;

const OBSERVE_MS = 30_000;

/** The provider's part of a turn. It sends the prompt, and decides from the events what happened. */
export class ProviderTurn {
  readonly turn: ActiveTurn;
  readonly prepared: PreparedTurn;
  readonly meter: Meter;
  sessionId?: string;
  memo?: string;
  readonly #request: TurnRequest;
  readonly #prompt: string;
  readonly #writeSession: SessionWriter;
  readonly #loan: ProcessLoan;
  readonly #steering: Steering;
  readonly #approvals: Approvals;
  #exchange?: Exchange;
  /** What the turn's earlier exchanges used. A provider counts each from zero. */
  #usedBefore: Usage = {};
  /** A new session that may be empty. Some CLIs can't resume one whose first message failed. */
  #unsavedSessionId?: string;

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
    this.#loan = new ProcessLoan(turn, prepared, request);
    this.#steering = new Steering(turn, prepared.loaded.provider.live?.steer === true);
    this.#approvals = new Approvals(turn);
  }

  get host(): ProviderHost {
    return this.#loan.host;
  }

  /** What the provider is asked for, but for the text. */
  get settings(): Omit<Turn, "text"> {
    return this.#loan.settings;
  }

  borrowProcess(): Promise<void> {
    return this.#loan.borrow();
  }

  /** Stops what still runs, lets the process end or stay warm, and prices what the turn used. */
  async returnProcess(): Promise<void> {
    await Promise.all([this.#approvals.close(), this.#exchange?.interrupt()]);
    this.#steering.close();
    await this.#loan.giveBack(this.sessionId).catch(this.turn.warn);
    await this.meter.estimate().catch(this.turn.warn);
  }

  /** Waits for a process that was still exiting when it was returned, and for those of its callees. */
  async processExit(): Promise<void> {
    await Promise.all([this.#loan.exiting, ...this.turn.calleeExits]);
  }

  /** Sends the prompt, and then any steering that it ended without. Gives the last reply. */
  async send(): Promise<string> {
    const reply = await this.turn.unlessStopped(() => this.#converse());
    if (this.sessionId === undefined) throw new ProviderFault("it gave no session id");
    await this.#observeModel(this.sessionId);
    if (this.#request.session === "new") this.#writeSession(this.sessionId, this.meter.model);
    return reply;
  }

  /** Saves the usage so far, stops a turn that stays over a cap, and passes steering on. */
  tick(): void {
    this.meter.save();
    // This loads the catalog while the provider works. The turn's end reports any failure.
    this.meter.estimate().catch(() => {});
    const passed = this.meter.capPassed();
    if (passed) this.turn.stop(passed);
    this.#steering.poll(this.#exchange);
  }

  result(): Omit<TurnResult, "messageId" | "replyText"> {
    const { turn, sessionId = "", meter: { model, usage } } = this;
    return { turnId: turn.id, sessionId, model, usage, denied: turn.denied };
  }

  async #converse(): Promise<string> {
    const { meter, prepared: { grant: { dir } } } = this;
    let message: LiveMessage = { text: this.#prompt, images: this.settings.images };
    while (true) {
      const budgetUsd = meter.dollarsLeft();
      const { sessionId: id, memo } = this;
      const session = id === undefined ? id : { id, dir, memo };
      const exchange = this.#exchange = await this.#loan.start({ ...message, budgetUsd }, session);
      const reply = await this.#read(exchange);
      await this.#approvals.close();
      this.turn.signal.throwIfAborted();
      if (exchange.staleLogin) {
        this.#usedBefore = meter.usage;
        if (exchange.staleLogin.messageKept || exchange.reachedModel) message = { text: CARRY_ON };
        continue;
      }
      if (exchange.foundDead) continue;

      const text = this.#steering.followUp(exchange, message.text);
      if (text === undefined && reply !== undefined) return reply;
      if (text === undefined) throw new ProviderFault("it ended without finishing the turn");
      if (this.sessionId === undefined) throw new ProviderFault("it gave no session id");
      await meter.estimate().catch(this.turn.warn);
      await meter.checkCaps();
      // Over a cap, a reply that is paid for stands, and the steering waits for the next turn.
      const passed = meter.capPassed(0);
      if (passed && reply === undefined) throw passed;
      if (passed && reply !== undefined) {
        meter.replyArrived();
        return reply;
      }
      if (reply) this.turn.noteReplacedReply(reply);
      this.#usedBefore = meter.usage;
      message = { text, images: exchange.mayHaveLostMessage ? message.images : undefined };
    }
  }

  /** Gives the reply, or nothing if the exchange was interrupted or found its program of no use. */
  async #read(exchange: Exchange): Promise<string | undefined> {
    for await (const event of exchange.events()) {
      this.turn.lastSignAt = Date.now();
      if (exchange.reachedModel) this.#steering.messageRead();
      if (event.type === "text" || event.type === "delta") this.#noteAnswersRead();
      if (exchange.reachedModel || (event.type === "failure" && event.messageKept)) {
        this.#saveSession();
      }
      if (event.type === "failure") {
        if (exchange.interrupted && event.kind === "interrupted") return undefined;
        if (exchange.foundDead && event.kind === "provider_error") return undefined;
        throw failureError(this.turn, this.prepared, event);
      }
      if (event.type === "result") {
        this.meter.replyArrived();
        if (event.model) this.meter.report({}, event.model);
        return event.text;
      }
      await this.#take(event, exchange);
    }
    if (exchange.interrupted || exchange.foundDead || exchange.staleLogin) return undefined;
    throw new ProviderFault("it ended without finishing the turn");
  }

  async #take(event: ProviderEvent, exchange: Exchange): Promise<void> {
    const { turn, meter } = this;
    if (event.type === "session") this.#followSession(event, exchange);
    reportEvent(turn, event);
    if (event.type === "steered") this.#steering.taken(event.id);
    if (event.type === "approval" && exchange.running) this.#approvals.open(event, exchange.live);
    if (event.type === "approval_withdrawn") this.#approvals.withdraw(event.id);
    if (event.type === "tool") {
      const call = [event.name, event.detail].filter(Boolean).join(" ");
      if (event.denied) turn.noteDenied(call);
      else turn.note("tool", call);
      // A tool call is always followed by another paid request, so there is no grace.
      const passed = meter.capPassed(0);
      if (passed) throw passed;
    }
    if (event.type === "usage") {
      meter.report(onTopOf(this.#usedBefore, event.usage), event.model);
      await meter.checkCaps();
    }
  }

  /** Only the model's own words show that it has what its calls to `ask` gave back. */
  #noteAnswersRead(): void {
    const { unreadAnswers, runtime: { store } } = this.turn;
    if (unreadAnswers.length === 0) return;
    const failure = store.attempt(() => unreadAnswers.forEach((id) => markAnswerTold(store, id)));
    if (!failure) unreadAnswers.length = 0;
  }

  #followSession({ id, moved, memo }: SessionEvent, { resumes, reachedModel }: Exchange): void {
    if (id !== this.sessionId && resumes && !moved) {
      throw failureError(this.turn, this.prepared, {
        kind: "session_not_found",
        message: `it started the empty session "${id}" in place of "${this.sessionId}"`,
      });
    }
    const isNew = id !== this.sessionId;
    if (isNew) this.meter.runsIn(id);
    this.sessionId = id;
    this.memo = memo ?? this.memo;
    // A seed or refresh has nothing to keep until it succeeds.
    if (!isNew || this.#request.session === "new") return;
    this.#unsavedSessionId = id;
    if (resumes || reachedModel) this.#saveSession();
  }

  #saveSession(): void {
    const id = this.#unsavedSessionId;
    if (id === undefined) return;
    this.#unsavedSessionId = undefined;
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
      if (!this.#loan.isLive) await this.host.finishPrograms();
      const model = await provider.observeModel({ id, dir, memo: this.memo }, this.host);
      if (typeof model === "string" && model) this.meter.report({}, model);
    };
    await settlesWithin(observe(), OBSERVE_MS);
  }
}

function onTopOf(before: Usage, reported: Usage): Usage {
  const sum = { ...reported };
  for (const field of SUMMED) if (sum[field] !== undefined) sum[field] += before[field] ?? 0;
  return sum;
}
