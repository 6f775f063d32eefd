import { LEAST_PAUSE_MS } from "../base/policy/mod.ts";
import {
  carryMessages,
  costOfTurns,
  dropTurn,
  markNotPassed,
  markPassed,
  type MemberRef,
  turnById,
} from "../base/store/mod.ts";
import { asError, LmctlError } from "../error.ts";
import { rereadMember } from "../members/teamfile/mod.ts";
import { notify } from "../programs/notify/mod.ts";
import { type Caller, isOperator } from "../programs/runtime/mod.ts";
import { isoTime, localDay, sleep } from "../time.ts";
import { type Claim, claimMember, stoppingItsGits } from "../turn/claim/mod.ts";
import { type DeliveryEnd, failWaitingMessage, settleDelivery } from "../turn/messages/mod.ts";
import {
  type PreparedTurn,
  prepareTurn,
  type Resend,
  runTurn,
  type TurnRequest,
  type TurnResult,
} from "../turn/mod.ts";
import { StandIns } from "./stand_ins.ts";
import { type NextTry, Tries } from "./tries.ts";
import type { WorkRequest, WorkResult } from "./work_request.ts";

/** What a round asks of its turn. */
export interface RoundStart {
  number: number;
  /** What the round before found. */
  followUp?: string;
  /** Called before the turn starts. If it gives true, the member stays held after its reply. */
  prepare?(turn: PreparedTurn, request: TurnRequest): Promise<boolean>;
  /** Called when the turn has failed, unless the same message is to go again. */
  failed?(error: LmctlError): Promise<void>;
}

/** A member that is held while its work is judged. */
export interface Held {
  prepared: PreparedTurn;
  request: TurnRequest;
}

/** A limit that lifts sooner than this isn't worth a notification. */
const LONG_LIMIT_MS = 10 * 60_000;
const POLL_MS = 500;

/** The member that does some work. It takes the member, gets its turns done, and frees it. */
export class Author {
  readonly caller: Caller;
  readonly work: WorkRequest;
  /** The last turn that succeeded. Work that is taken up after its turn has none. */
  lastTurn?: TurnResult;
  readonly #member: MemberRef;
  readonly #standIns: StandIns;
  readonly #tries: Tries;
  readonly #turnIds: number[] = [];
  /** What the caller is told as the next turn starts. */
  readonly #notices: string[] = [];
  #waitMs?: number;
  #claim?: Claim;
  #prepared?: PreparedTurn;
  #request?: TurnRequest;
  #requestResources = new DisposableStack();
  #isAccepted = false;
  /** The turn that the messages are settled on, if one has succeeded since the member was taken. */
  #repliedIn?: number;
  /** The session that already has this round's follow-up, though its turn failed. */
  #followUpSession?: string;

  constructor(caller: Caller, member: MemberRef, work: WorkRequest) {
    const given = isOperator(caller) && work.checks !== "none" ? work.checks?.commands : undefined;
    const waitUntil = Math.max(work.retry?.waitUntil ?? 0, caller.waitsUntil ?? 0);
    const waitsUntil = work.isQueued ? Infinity : waitUntil;
    this.caller = { ...caller, givenChecks: given ?? caller.givenChecks, waitsUntil };
    this.work = { ...work, retry: { ...work.retry, waitUntil } };
    this.#member = member;
    this.#waitMs = work.waitMs;
    this.#standIns = new StandIns(caller.runtime.store, waitsUntil > Date.now());
    this.#tries = new Tries(this.caller, this.work, this.#standIns);
  }

  /** Is undefined unless the member's work waits to be judged. */
  get held(): Held | undefined {
    const [prepared, request] = [this.#prepared, this.#request];
    return this.#claim?.kind === "check" && prepared && request ? { prepared, request } : undefined;
  }

  /**
   * Gets one turn done, and gives its reply. After a failure it frees the member, and goes on at
   * once with a stand-in, or later if the retry policy says so.
   */
  async takeTurn(round: RoundStart): Promise<string> {
    this.#followUpSession = undefined;
    while (true) {
      const end = await this.#tryTurn(round).catch(asError);
      if (!(end instanceof LmctlError)) return (this.lastTurn = end).replyText;

      const retried = this.#claim !== undefined && this.#resendAfter(end) !== undefined;
      const next = this.#tries.take();
      this.#settle({ error: end, retried });
      if (!retried) await round.failed?.(end);
      this.#free({ keepRequest: retried });

      const obstacle = next?.obstacle ?? this.#tries.obstacle ?? end;
      if (next?.notice) this.#notices.push(next.notice);
      else this.#tellOperator(obstacle, next?.at);
      if (!next) throw obstacle.with(end.details);
      if (!next.notice) await this.#pause(next);
    }
  }

  /** Runs the whole work, so that whatever stops this member's turn ends its gits too. */
  stoppingItsGits<T>(work: () => Promise<T>): Promise<T> {
    return stoppingItsGits(
      this.caller,
      () => ({ turnId: this.#claim?.turnId, timeoutMs: this.#request?.timeoutMs }),
      work,
    );
  }

  /** Takes the member for work whose turn was finished by an earlier run, and isn't paid again. */
  async holdWithoutTurn(): Promise<void> {
    const claim = await this.#take();
    this.#request = await this.work.request(claim, this.#requestResources);
    this.#prepared = await prepareTurn(claim, this.#request);
    this.caller.runtime.store.transaction(() => claim.advance("check"));
  }

  /** Ends the work and frees the member. `passed` joins the transaction that settles its messages. */
  finish(end: DeliveryEnd, passed?: () => void): void {
    this.#settle(end, passed);
    if (this.#claim) this.#free({ keepRequest: false });
  }

  /** The work so far, with the reply as its caller is to get it. */
  result(replyText: string): WorkResult {
    if (!this.lastTurn) throw new Error("the work has had no turn");
    const totalCostUsd = costOfTurns(this.caller.runtime.store, this.#turnIds);
    return { ...this.lastTurn, replyText, totalCostUsd, fallback: this.#standIns.name };
  }

  [Symbol.dispose](): void {
    this.#claim?.[Symbol.dispose]();
    this.#requestResources.dispose();
  }

  async #take(): Promise<Claim> {
    const options = { ...this.work, waitMs: this.#waitMs };
    // A try after the first waits for a busy member, as its message was accepted already.
    this.#waitMs = Infinity;
    return this.#claim ??= await claimMember(this.caller, this.#member, options);
  }

  async #tryTurn({ number, followUp, prepare }: RoundStart): Promise<TurnResult> {
    const { store } = this.caller.runtime;
    const claim = await this.#take();
    if (claim.kind === "check") {
      store.transaction(() => claim.advance(this.work.kind));
      Object.assign(claim, rereadMember(store, claim.member));
    }
    const own = claim.member;
    const member = await this.#standIns.choose(claim);
    const request = this.#request ??= await this.work.request(claim, this.#requestResources);
    const { standIn, line: { sessionId } } = claim.member = member;
    this.#turnIds.push(claim.turnId);
    this.work.listen?.({ type: "began", stage: "turn", round: number, turnId: claim.turnId });

    const result = await runTurn(claim, {
      ...request,
      ...standIn && { session: "either" },
      followUp: sessionId && sessionId === this.#followUpSession ? undefined : followUp,
      willCheck: async (prepared) => {
        this.#prepared = prepared;
        prepared.notices.push(...this.#notices.splice(0));
        if (standIn && number === 1) {
          prepared.notices.push(`${standIn.name} stands in for ${own.alias}`);
        }
        return await prepare?.(prepared, request) ?? false;
      },
      willRetry: (error) => {
        if (error.messageKept) this.#followUpSession = member.line.sessionId;
        return this.#resendAfter(error);
      },
      accepted: (id) => this.#accept(request, id),
      // Some CLIs report a tool call only once it has ended, and this one may wait for the limit.
      calling: () => this.#standIns.answered(),
      watch: (turn, activity) => {
        const isOwnWork = turn.member.id === own.id && ["tool", "delta"].includes(activity.type);
        if (isOwnWork) this.#standIns.answered();
        request.watch?.(turn, activity);
      },
    });
    this.#standIns.answered();
    claim.member = own;
    this.#repliedIn = result.turnId;
    return result;
  }

  /** The message is stored now, and later turns of the same request carry that one. */
  #accept(request: TurnRequest, messageId: number): void {
    if (this.#isAccepted) return;
    this.#isAccepted = true;
    if (request.text !== undefined) request.messageId = messageId;
    request.accepted?.(messageId);
  }

  #resendAfter(error: LmctlError): Resend | undefined {
    const next = this.#claim && this.#tries.after(error, this.#claim);
    if (next?.sameRequest) return next.notice ? "other session" : "same session";
  }

  /** If the member is still held, it settles the messages and unlocks it, in one transaction. */
  #settle(end: DeliveryEnd, passed?: () => void): void {
    const [claim, turnId] = [this.#claim, this.#repliedIn];
    if (!claim?.held || turnId === undefined) return;
    const { runtime, runtime: { store }, signal } = this.caller;
    const unrecorded = store.attempt(() => {
      const stopped = turnById(store, claim.turnId)?.stopRequested;
      const cutOffBy = stopped ? "stop" : signal.aborted ? "shutdown" : undefined;
      carryMessages(store, claim.turnId, turnId);
      settleDelivery(runtime, turnId, { ...end, replyBack: this.#request?.replyBack, cutOffBy });
      if (end.error) markNotPassed(store, turnId, end.error);
      else markPassed(store, turnId, end.reply);
      passed?.();
      dropTurn(store, claim.turnId);
      claim.unlock();
    });
    if (unrecorded) runtime.warnings.add(unrecorded.explanation);
  }

  #free({ keepRequest }: { keepRequest: boolean }): void {
    this.#claim?.[Symbol.dispose]();
    this.#claim = this.#repliedIn = undefined;
    if (!keepRequest) {
      this.#requestResources.dispose();
      this.#requestResources = new DisposableStack();
      this.#request = undefined;
      this.#isAccepted = false;
    }
    this.work.listen?.({ type: "freed" });
  }

  /** Goes by the clock, which runs while a laptop sleeps. Another turn may lift a limit early. */
  async #pause({ obstacle, at }: NextTry): Promise<void> {
    const { signal, runtime: { store } } = this.caller;
    const mayGoOn = (): boolean => obstacle.cause === "usage_limit" && this.#standIns.isAnyFree();
    this.work.listen?.({ type: "paused", failure: obstacle, until: at });
    this.#standIns.forgetLimits("recorded");
    try {
      await sleep(Math.min(at - Date.now(), LEAST_PAUSE_MS), signal);
      while (Date.now() < at && !mayGoOn()) {
        this.work.whileWaiting?.();
        await sleep(Math.min(at - Date.now(), POLL_MS), signal);
      }
    } catch (thrown) {
      const waiting = this.#request?.messageId;
      if (waiting) failWaitingMessage(store, waiting, asError(thrown));
      throw thrown;
    }
    this.#standIns.forgetLimits("all");
    await this.work.listen?.({ type: "resumed" });
  }

  #tellOperator(error: LmctlError, until: number = 0): void {
    const about = { text: error.message, team: this.#member.team, member: this.#member.alias };
    if (error.kind === "budget_exceeded") {
      const once = localDay(Date.now()) + error.message.split(":")[0];
      notify(this.caller, { event: "cap", ...about }, once);
    }
    const resetAt = error.resetAt ?? until;
    if (error.cause === "usage_limit" && resetAt - Date.now() >= LONG_LIMIT_MS) {
      const event = { event: "limit", ...about, resetAt: isoTime(resetAt) } as const;
      notify(this.caller, event, `limit ${resetAt}`);
    }
  }
}
