import type { Claim } from "../turn/claim/mod.ts";
import { asError, LmctlError } from "../error.ts";
import { type DeliveryEnd, failWaitingMessage } from "../turn/messages/mod.ts";
import { DEFAULT_ROUNDS } from "../base/policy/mod.ts";
import {
  addRound,
  budgetsOf,
  costOfTurns,
  messagesInFlight,
  messageText,
  type Round,
  Store,
} from "../base/store/mod.ts";
import { rereadMember } from "../members/teamfile/mod.ts";
import {
  type PreparedTurn,
  prepareTurn,
  type Resend,
  runTurn,
  type TurnRequest,
  type TurnResult,
} from "../turn/mod.ts";
import { Baseline } from "./baseline.ts";
import { freeMember } from "./free_member.ts";
import { judgeRound } from "./judge.ts";
import { feedbackOn, roundJson, roundsUsedUp } from "./round_texts.ts";
import { StandIns } from "./stand_ins.ts";
import type { RunWork, WorkProgress, WorkRequest, WorkResult } from "./work_request.ts";

/** The rounds of one piece of work. They outlast a claim, since a limit frees the member. */
export class Rounds {
  /** What the caller is told as the next turn starts. */
  readonly notices: string[] = [];
  readonly #work: WorkRequest;
  readonly #runWork: RunWork;
  readonly #standIns: StandIns;
  readonly #progress: WorkProgress;
  readonly #baseline: Baseline;
  readonly #turns: number[] = [];
  #held = new DisposableStack();
  #request?: TurnRequest;
  #store?: Store;
  #prepared?: PreparedTurn;
  /** The feedback that the next turn is to get, and the session that already holds it. */
  #followUp?: { text: string; heardIn?: string };
  #isAccepted = false;
  /** The last turn that succeeded while the member was held this time. */
  #lastTurnId?: number;
  #lastRound?: Round;
  /** It is read once, since the member may edit its line between rounds. */
  #mostRounds = 0;

  constructor(work: WorkRequest, { runWork, standIns }: { runWork: RunWork; standIns: StandIns }) {
    this.#work = work;
    this.#runWork = runWork;
    this.#standIns = standIns;
    this.#progress = work.resume ?? { round: 1 };
    this.#baseline = new Baseline(work, this.#progress);
  }

  /** Runs rounds until one passes or none is left, and frees the member. */
  async run(
    claim: Claim,
    willRetry: (error: LmctlError) => Resend | undefined,
  ): Promise<WorkResult> {
    const store = this.#store = claim.caller.runtime.store;
    const { checks } = this.#work;
    const asked = checks === "none" ? undefined : checks?.rounds;
    this.#mostRounds ||= asked ?? claim.member.line.rounds ?? DEFAULT_ROUNDS;
    this.#lastTurnId = undefined;
    const end = (): DeliveryEnd & { turnId?: number } => ({
      turnId: this.#lastTurnId,
      replyBack: this.#request?.replyBack,
    });
    try {
      while (true) {
        const result = await this.#runTurn(claim, willRetry);
        const isHeld = claim.kind === "check";
        if (isHeld && !await this.#judge(claim)) continue;
        const replyText = isHeld ? this.#progress.reply ?? "" : result.replyText;
        if (isHeld) {
          freeMember(claim, { ...end(), reply: replyText }, () => this.#baseline.passed());
        }
        const totalCostUsd = costOfTurns(store, this.#turns);
        return {
          ...result,
          replyText,
          totalCostUsd,
          round: this.#lastRound,
          fallback: this.#standIns.name,
        };
      }
    } catch (thrown) {
      const error = asError(thrown).with(roundJson(this.#lastRound));
      // A reviewer's failure was already tried again as far as it could be.
      const retried = claim.kind !== "check" && willRetry(asError(thrown)) !== undefined;
      if (claim.held && this.#lastTurnId) freeMember(claim, { ...end(), error, retried });
      if (!retried) await this.#baseline.failed(error);
      throw error;
    }
  }

  /** Lets go of the request, so that a further try asks for a new one. */
  release(): void {
    this.#held.dispose();
    this.#held = new DisposableStack();
    this.#request = undefined;
    this.#isAccepted = false;
  }

  /** Fails the message that was waiting to be sent again, and throws the reason. */
  abandon(thrown: unknown): never {
    const [store, id] = [this.#store, this.#request?.messageId];
    if (store && id) failWaitingMessage(store, id, asError(thrown));
    throw thrown;
  }

  [Symbol.dispose](): void {
    this.#held.dispose();
  }

  async #runTurn(claim: Claim, willRetry: TurnRequest["willRetry"]): Promise<TurnResult> {
    const [progress, followUp] = [this.#progress, this.#followUp];
    const { store } = claim.caller.runtime;
    if (claim.kind === "check") {
      store.transaction(() => claim.advance(this.#work.kind));
      Object.assign(claim, rereadMember(store, claim.member));
    }
    const own = claim.member;
    const member = progress.reply === undefined ? await this.#standIns.choose(claim) : own;
    const request = this.#request ??= await this.#work.request(claim, this.#held);
    const willCheck = async (prepared: PreparedTurn): Promise<boolean> => {
      const told = member.standIn ? [`${member.standIn.name} stands in for ${own.alias}`] : [];
      prepared.notices.push(...this.notices.splice(0), ...progress.round === 1 ? told : []);
      return await this.#baseline.take(this.#prepared = prepared) || request.schema !== undefined;
    };
    if (progress.reply !== undefined) {
      // The turn finished before a crash, and is not paid for again.
      await willCheck(await prepareTurn(claim, request));
      store.transaction(() => claim.advance("check"));
      return {
        turnId: 0,
        messageId: 0,
        sessionId: "",
        usage: {},
        denied: [],
        replyText: progress.reply,
      };
    }

    claim.member = member;
    this.#turns.push(claim.turnId);
    this.#work.began?.("turn", { ...progress, turnId: claim.turnId });
    const isHeard = followUp?.heardIn !== undefined && followUp.heardIn === member.line.sessionId;
    const result = await runTurn(claim, {
      ...request,
      ...member.standIn && { session: "either" },
      followUp: isHeard ? undefined : followUp?.text,
      willCheck,
      willRetry(error) {
        if (followUp && error.messageKept) followUp.heardIn = member.line.sessionId;
        return willRetry?.(error);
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
    if (claim.kind === "check") {
      [this.#lastTurnId, progress.reply] = [result.turnId, result.replyText];
    }
    return result;
  }

  /** The message is stored now, and later turns of the same request carry that one. */
  #accept(request: TurnRequest, messageId: number): void {
    if (this.#isAccepted) return;
    this.#isAccepted = true;
    if (request.text !== undefined) request.messageId = messageId;
    request.accepted?.(messageId);
  }

  /** Gives the round if it passed, and nothing if there is to be another. Otherwise it throws. */
  async #judge(claim: Claim): Promise<Round | undefined> {
    const [work, progress, prepared, request] = [
      this.#work,
      this.#progress,
      this.#prepared,
      this.#request,
    ];
    if (!prepared || !request) throw new Error("there is no turn to judge");
    const { store } = claim.caller.runtime;
    const round: Round = { number: progress.round };
    const carried = messagesInFlight(store, claim.turnId);
    const failure = await judgeRound({
      ...{ prepared, work, request, progress, round, runWork: this.#runWork },
      ...await this.#baseline.compare(prepared),
      asked: request.text ?? (carried.map(({ id }) => messageText(store, id)).join("\n\n")),
      budgets: [...new Set([...request.budgets ?? [], ...carried.flatMap(budgetsOf)])],
      hops: Math.max(0, ...carried.map(({ hops }) => hops)),
    });
    const isJudged = failure !== undefined || round.check || round.review || work.land ||
      request.schema;
    const { alias, id: memberId } = claim.member;
    if (failure) {
      round.failure = { kind: failure.kind, message: `${alias}'s work ${failure.summary}` };
    }
    store.transaction(() => {
      if (isJudged) {
        addRound(store, this.#lastRound = round, { memberId, turnId: this.#lastTurnId });
      }
      if (!failure) return;
      progress.reply = undefined;
      progress.feedback = feedbackOn(failure);
      this.#followUp = { text: progress.feedback };
      work.roundFailed?.(progress);
    });
    if (!failure) return round;

    const used = progress.round++ - (progress.roundsBefore ?? 0);
    if (used >= this.#mostRounds || !failure.advice) throw roundsUsedUp(prepared, failure, used);
  }
}
