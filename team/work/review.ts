import { dirname } from "node:path";
import { refuseUnconfirmed } from "../members/access/mod.ts";
import { asError } from "../error.ts";
import { scratchFolder } from "../base/git/mod.ts";
import { verdictIn } from "../base/policy/mod.ts";
import { loadProvider } from "../programs/process/mod.ts";
import { type ReviewResult, setMemberSession, withdrawQuestions } from "../base/store/mod.ts";
import { openSideSession, resolveAddress, type TeamMember } from "../members/teamfile/mod.ts";
import { ActiveTurn, type PreparedTurn } from "../turn/mod.ts";
import { excerpt } from "../words.ts";
import type { Refusal } from "../gate/mod.ts";
import { Author } from "./author.ts";
import { holdFor } from "./hold.ts";
import {
  reviewerInstructions,
  type ReviewMaterial,
  reviewPrompt,
  VERDICT_REMINDER,
} from "./review_prompt.ts";
import type { Submission } from "./rounds.ts";

/** A reviewer that crashes gets so many more tries. The author isn't to blame for that. */
const RETRIES = 2;

/** Asks each reviewer in turn, until one doesn't approve. */
export async function runReviews(
  submission: Submission,
  reviewers: readonly string[],
  material: ReviewMaterial,
): Promise<Refusal | undefined> {
  const { prepared, round } = submission;
  for (const address of reviewers) {
    const reviewer = findReviewer(prepared, address);
    const step = { kind: "review", prompt: `Review by ${reviewer.alias}` } as const;
    const { refusal } = await holdFor(submission, step, async (turn) => {
      const text = await turn.awaitCall(review(turn, submission, { reviewer, material }));
      const verdict = verdictIn(text) ?? null;
      round.review = { reviewer: reviewer.alias, verdict, text };
      return { text, refusal: verdict === "approve" ? undefined : rejection(round.review) };
    });
    if (refusal) return refusal;
  }
}

/** The reviewer that an address names. A bare alias is one of the member's own team. */
export function findReviewer({ claim, confirmed }: PreparedTurn, address: string): TeamMember {
  const { caller, team } = claim;
  const whole = address.includes(":") ? address : `${team.path}:${address}`;
  const target = resolveAddress({ ...caller, cwd: dirname(team.path), turn: undefined }, whole);
  // A member could put a reviewer of its own making in the place of the real one.
  if (confirmed) refuseUnconfirmed(caller, target);
  return target.member;
}

/** A reviewer uses its own session if it can. One that waits for this very work can't. */
async function review(
  turn: ActiveTurn,
  submission: Submission,
  { reviewer, material }: { reviewer: TeamMember; material: ReviewMaterial },
): Promise<string> {
  const { member } = submission.prepared.claim;
  using folder = scratchFolder();
  const text = await reviewPrompt(submission, material, folder.path);
  const readable = [material.dir, folder.path];
  if (reviewer.line.sessionId && !member.madeFrom && reviewer.id !== member.id) {
    try {
      return await askForVerdict(turn, submission, { reviewer, text, readable });
    } catch (thrown) {
      if (!["cycle", "deadlock"].includes(asError(thrown).kind)) throw thrown;
    }
  }
  const { store } = turn.runtime;
  const fresh = openSideSession(store, reviewer, {
    name: `review-${member.alias.slice(member.madeFrom ? member.madeFrom.alias.length + 1 : 0)}`,
    // In the author's folder, its provider would load instructions that the author wrote.
    line: { worktree: false },
  });
  setMemberSession(store, fresh.id);
  try {
    return await askForVerdict(turn, submission, { reviewer: fresh, text, readable });
  } finally {
    // This session ends with its verdict, so a later answer would reach nobody.
    store.attempt(() => withdrawQuestions(store, fresh.id));
  }
}

async function askForVerdict(
  turn: ActiveTurn,
  { work, request }: Submission,
  { reviewer, text, readable }: { reviewer: TeamMember; text: string; readable: string[] },
): Promise<string> {
  const { provider } = await loadProvider(reviewer.line.provider);
  const { retries = 0, kinds = ["provider_error" as const] } = work.retry ?? {};
  const ask = async (text: string): Promise<string> => {
    using author = new Author(turn.asCaller, reviewer, {
      kind: "verdict",
      checks: "none",
      waitMs: Infinity,
      retry: { ...work.retry, retries: Math.max(retries, RETRIES), kinds },
      listen: (event) =>
        (event.type === "paused" || event.type === "resumed") && work.listen?.(event),
      request: (claim) => ({
        text,
        budgets: turn.budgets,
        readable,
        session: "either",
        systemPrompt: reviewer.madeFrom && reviewerInstructions(reviewer.madeFrom, claim),
        // What a reviewer changed would be neither checked nor reviewed.
        maxAccess: provider.access?.includes("read") ? "read" : undefined,
        timeoutMs: request.timeoutMs,
        idleTimeoutMs: request.idleTimeoutMs,
      }),
    });
    return await author.takeTurn({ number: 1 });
  };
  const first = await ask(text);
  if (verdictIn(first)) return first;
  const second = await ask(VERDICT_REMINDER);
  // The reasons may be in either reply, but only the second can hold the verdict.
  return verdictIn(second) === verdictIn(`${first}\n\n${second}`)
    ? `${first}\n\n${second}`
    : second;
}

function rejection({ reviewer, verdict, text }: ReviewResult): Refusal {
  const evidence = excerpt(text, 100_000);
  if (verdict === null) {
    const summary = `wasn't approved: ${reviewer} gave no verdict, though it was asked twice`;
    return { kind: "review_rejected", summary, evidence };
  }
  const advice =
    "Deal with each point. Your work is checked and reviewed again when you have replied.";
  return { kind: "review_rejected", summary: `was rejected by ${reviewer}`, evidence, advice };
}
