import type { Claim } from "../claim/mod.ts";
import { asError, LmctlError } from "../error.ts";
import { failWaitingMessage, settleDelivery } from "../messages/mod.ts";
import { DEFAULT_ROUNDS, type TurnEnd } from "../policy/mod.ts";
import {
  addRound,
  budgetsOf,
  carryMessages,
  costOfTurns,
  dropTurn,
  markPassed,
  messagesInFlight,
  messageText,
  type Round,
  turnById,
} from "../store/mod.ts";
import { rereadMember } from "../teamfile/mod.ts";
import {
  type PreparedTurn,
  prepareTurn,
  runTurn,
  type TurnRequest,
  type TurnResult,
} from "../turn/mod.ts";
import { count } from "../words.ts";
import { Baseline } from "./baseline.ts";
import { judgeRound } from "./judge.ts";
import type {
  RoundFailure,
  RunWork,
  WorkProgress,
  WorkRequest,
  WorkResult,
} from "./work_request.ts";

/** The rounds of one piece of work. They outlast a claim, since a limit frees the member. */
export class Rounds {
  readonly #work: WorkRequest;
  readonly #runWork: RunWork;
  readonly #progress: WorkProgress;
  readonly #baseline: Baseline;
  #held = new DisposableStack();
  #request?: TurnRequest;
  #claim?: Claim;
  #prepared?: PreparedTurn;
  /** What the member is told in place of the request, once it has read that. */
  #followUp?: string;
  #last?: TurnResult;
  #lastRound?: Round;
  /** It is read once, since the member may edit its line between rounds. */
  #mostRounds = 0;
  readonly #turns: number[] = [];

  constructor(work: WorkRequest, runWork: RunWork) {
    this.#runWork = runWork;
    this.#work = work;
    this.#progress = work.resume ?? { round: 1 };
    this.#baseline = new Baseline(work, this.#progress);
  }

  /** Runs rounds until one passes or none is left, and frees the member. */
  async run(claim: Claim, willRetry: TurnRequest["willRetry"]): Promise<WorkResult> {
    this.#claim = claim;
    const { checks } = this.#work;
    const asked = checks === "none" ? undefined : checks?.rounds;
    this.#mostRounds ||= asked ?? claim.member.line.rounds ?? DEFAULT_ROUNDS;
    const request = this.#request ??= await this.#work.request(claim, this.#held);
    try {
      while (true) {
        const result = await this.#runTurn(claim, { ...request, willRetry });
        const totalCostUsd = (): number | null =>
          costOfTurns(claim.caller.runtime.store, this.#turns);
        if (claim.kind !== "check") return { ...result, totalCostUsd: totalCostUsd() };
        const round = await this.#judge(claim, request);
        if (!round) continue;
        const replyText = this.#progress.reply ?? "";
        this.#free(claim, { reply: replyText });
        return { ...result, replyText, round: this.#lastRound, totalCostUsd: totalCostUsd() };
      }
    } catch (thrown) {
      const error = asError(thrown).with(roundJson(this.#lastRound));
      if (claim.held && this.#last) this.#free(claim, { error });
      await this.#baseline.failed(error);
      throw error;
    }
  }

  /** Lets go of the request, so that a further try asks for a new one. */
  release(): void {
    this.#held.dispose();
    this.#held = new DisposableStack();
    this.#request = this.#followUp = undefined;
  }

  /** Fails the message that was waiting to be sent again, and throws the reason. */
  abandon(thrown: unknown): never {
    const [claim, id] = [this.#claim, this.#request?.messageId];
    if (claim && id) failWaitingMessage(claim.caller.runtime.store, id, asError(thrown));
    throw thrown;
  }

  [Symbol.dispose](): void {
    this.#held.dispose();
  }

  async #runTurn(claim: Claim, request: TurnRequest): Promise<TurnResult> {
    const progress = this.#progress;
    const { store } = claim.caller.runtime;
    const willCheck = async (prepared: PreparedTurn): Promise<boolean> =>
      await this.#baseline.take(this.#prepared = prepared) || request.schema !== undefined;
    if (progress.reply !== undefined) {
      // The turn finished before a crash, and is not paid for again.
      await willCheck(await prepareTurn(claim, request));
      store.transaction(() => claim.advance("check"));
      const none = { turnId: 0, messageId: 0, sessionId: "", usage: {}, denied: [] };
      return { ...none, replyText: progress.reply };
    }
    if (claim.kind === "check") {
      store.transaction(() => claim.advance(this.#work.kind));
      Object.assign(claim, rereadMember(store, claim.member));
    }
    this.#turns.push(claim.turnId);
    this.#work.began?.("turn", { ...progress, turnId: claim.turnId });
    const accepted = (id: number): void => {
      const isFirst = this.#followUp === undefined;
      if (this.#request && request.text !== undefined && isFirst) this.#request.messageId = id;
      if (isFirst) request.accepted?.(id);
    };
    const result = await runTurn(claim, {
      ...request,
      followUp: this.#followUp,
      willCheck,
      accepted,
    });
    if (claim.kind === "check") [this.#last, progress.reply] = [result, result.replyText];
    return result;
  }

  /** Gives the round if it passed, and nothing if there is to be another. Otherwise it throws. */
  async #judge(claim: Claim, request: TurnRequest): Promise<Round | undefined> {
    const [work, progress, prepared] = [this.#work, this.#progress, this.#prepared];
    if (!prepared) throw new Error("there is no turn to judge");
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
        addRound(store, this.#lastRound = round, { memberId, turnId: this.#last?.turnId });
      }
      if (!failure) return;
      progress.reply = undefined;
      progress.feedback = this.#followUp = feedbackOn(failure);
      work.roundFailed?.(progress);
    });
    if (!failure) return round;

    const used = progress.round++ - (progress.roundsBefore ?? 0);
    if (used >= this.#mostRounds || !failure.advice) throw roundsUsedUp(prepared, failure, used);
  }

  /** Settles the messages on the work's last turn, and frees the member, in one transaction. */
  #free(claim: Claim, end: TurnEnd): void {
    const { runtime, runtime: { store }, signal } = claim.caller;
    const turnId = this.#last?.turnId ?? claim.turnId;
    const unrecorded = store.attempt(() => {
      const stopped = turnById(store, claim.turnId)?.stopRequested;
      const cutOffBy = stopped ? "stop" : signal.aborted ? "shutdown" : undefined;
      carryMessages(store, claim.turnId, turnId);
      settleDelivery(runtime, turnId, { ...end, cutOffBy, replyBack: this.#request?.replyBack });
      if (!end.error) {
        markPassed(store, turnId, end.reply);
        this.#baseline.passed();
      }
      dropTurn(store, claim.turnId);
      claim.unlock();
    });
    if (unrecorded) runtime.warnings.add(unrecorded.explanation);
  }
}

/** The fields that `--json` output has for work that was checked. */
export function roundJson(round: Round | undefined): Record<string, unknown> {
  if (!round) return {};
  return { rounds: round.number, check: round.check ?? null, review: round.review ?? null };
}

function feedbackOn({ summary, evidence, advice }: RoundFailure): string {
  return [
    `[lmctl] Your work ${summary}${evidence ? ":" : "."}`,
    evidence,
    `[lmctl] ${advice ?? ""}`,
  ]
    .filter(Boolean).join("\n");
}

function roundsUsedUp(
  { claim, grant }: PreparedTurn,
  failure: RoundFailure,
  used: number,
): LmctlError {
  const { kind, summary, evidence } = failure;
  const what = `After ${count(used, "round")}, ${claim.member.alias}'s work ${summary}`;
  return new LmctlError(kind, evidence ? `${what}:\n${evidence}` : what, {
    hint: `the work stays ${
      grant.dir === claim.caller.cwd ? "where it is" : `in ${grant.dir}`
    }; another message to the same session goes on from there`,
  });
}
