/** The loop of rounds: a turn, its judgement, and another turn if that was a refusal. */
import { DEFAULT_ROUNDS } from "../base/policy/mod.ts";
import { addRound, type Round } from "../base/store/mod.ts";
import { asError, LmctlError } from "../error.ts";
import type { Refusal } from "../gate/mod.ts";
import { count } from "../words.ts";
import type { Author, Held, RoundStart } from "./author.ts";
import type { WorkRequest } from "./work_request.ts";

/** Decides whether work is done. There is one for a member's own folder, and one for tasks. */
export interface Judge extends Pick<RoundStart, "prepare" | "failed"> {
  judge(submission: Submission): Promise<Refusal | undefined>;
  /** The next round's turn waits for this. */
  beforeNextRound?(): Promise<void>;
  /** Called in the transaction that records the work as done. */
  passed?(): void;
}

/** The outcome of a round's turn, while it is being judged. */
export interface Submission extends Held {
  work: WorkRequest;
  /** The judge adds what it finds. */
  round: Round;
  isLastRound: boolean;
  /** The judge may put the reply that the caller is to get in its place. */
  reply: string;
  /** The tool calls that the provider refused. */
  denied: readonly string[];
  /** What the round before found. */
  feedback?: string;
}

/** How far earlier runs got with some work. */
export interface Progress {
  /** The round to go on with, from 1. */
  round: number;
  /** The number of rounds that `rounds` doesn't count. */
  roundsBefore: number;
  /** What the round before found. The request's own text repeats it. */
  feedback?: string;
  /** The reply in this round, if its turn has finished. */
  reply?: string;
}

/** Runs rounds until one passes, and gives it with its reply. If none is left, it throws. */
export async function runRounds(
  author: Author,
  judge: Judge,
  from: Progress = { round: 1, roundsBefore: 0 },
): Promise<{ reply: string; round?: Round }> {
  const { work } = author;
  let { feedback, reply, roundsBefore } = from;
  let [followUp, recorded, most]: [string?, Round?, number?] = [];
  try {
    if (reply !== undefined) await author.holdWithoutTurn();
    for (let number = from.round;; number++) {
      reply ??= await author.takeTurn({ number, followUp, ...judge });
      const { held } = author;
      if (!held) break;

      // It is read once, since the member may edit its line between rounds.
      most ??= mostRounds(work, held);
      const used = number - roundsBefore;
      const turn = { reply, feedback, denied: author.lastTurn?.denied ?? [] };
      const submission = { ...held, ...turn, work, round: { number }, isLastRound: used >= most };
      work.listen?.({
        type: "began",
        stage: "check",
        round: number,
        turnId: held.prepared.claim.turnId,
      });
      const refusal: Refusal | undefined = await judge.judge(submission);
      recorded = recordRound(author, submission, refusal) ?? recorded;
      reply = refusal ? undefined : submission.reply;
      if (!refusal) break;
      if (refusal.isFree) roundsBefore++;
      else if (submission.isLastRound || !refusal.advice) throw roundsUsedUp(held, refusal, used);
      followUp = feedback = feedbackOn(refusal);
      await judge.beforeNextRound?.();
    }
    author.finish({ reply }, judge.passed);
    return { reply: reply ?? "", round: recorded };
  } catch (thrown) {
    const error = asError(thrown).with(roundJson(recorded));
    if (author.held) await judge.failed?.(error);
    author.finish({ error });
    throw error;
  }
}

/** The fields that `--json` output has for work that was checked. */
export function roundJson(round: Round | undefined): Record<string, unknown> {
  if (!round) return {};
  return { rounds: round.number, check: round.check ?? null, review: round.review ?? null };
}

function mostRounds({ checks }: WorkRequest, { prepared }: Held): number {
  const asked = checks === "none" ? undefined : checks?.rounds;
  return asked ?? prepared.claim.member.line.rounds ?? DEFAULT_ROUNDS;
}

/** Stores a round and gives it, unless there was nothing to judge. */
function recordRound(
  { work, lastTurn, caller: { runtime: { store } } }: Author,
  { round, prepared: { claim: { member } } }: Submission,
  refusal: Refusal | undefined,
): Round | undefined {
  if (refusal) {
    round.failure = { kind: refusal.kind, message: `${member.alias}'s work ${refusal.summary}` };
    round.findings = refusal.findings;
    round.conflicts = refusal.conflicts;
  }
  if (!(round.failure || round.check || round.review || round.commit || round.metSchema)) return;
  store.transaction(() => {
    addRound(store, round, { memberId: member.id, turnId: lastTurn?.turnId });
    if (!refusal) return;
    work.listen?.({ type: "refused", feedback: feedbackOn(refusal), isFree: refusal.isFree });
  });
  return round;
}

/** What a member is told of a round that didn't pass. */
function feedbackOn({ summary, evidence, advice }: Refusal): string {
  const opening = `[lmctl] Your work ${summary}${evidence ? ":" : "."}`;
  return [opening, evidence, `[lmctl] ${advice ?? ""}`].filter(Boolean).join("\n");
}

function roundsUsedUp({ prepared }: Held, refusal: Refusal, used: number): LmctlError {
  const { claim, grant: { dir } } = prepared;
  const { kind, summary, evidence } = refusal;
  const what = `After ${count(used, "round")}, ${claim.member.alias}'s work ${summary}`;
  const place = dir === claim.caller.cwd ? "where it is" : `in ${dir}`;
  return new LmctlError(kind, evidence ? `${what}:\n${evidence}` : what, {
    hint: `the work stays ${place}; another message to the same session goes on from there`,
  });
}
