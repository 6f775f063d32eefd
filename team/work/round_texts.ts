/** How rounds are put into words and JSON. */
import { LmctlError } from "../error.ts";
import type { Round } from "../base/store/mod.ts";
import type { PreparedTurn } from "../turn/mod.ts";
import { count } from "../words.ts";
import type { RoundFailure } from "./work_request.ts";

/** The fields that `--json` output has for work that was checked. */
export function roundJson(round: Round | undefined): Record<string, unknown> {
  if (!round) return {};
  return { rounds: round.number, check: round.check ?? null, review: round.review ?? null };
}

/** What a member is told of a round that didn't pass. */
export function feedbackOn({ summary, evidence, advice }: RoundFailure): string {
  return [
    `[lmctl] Your work ${summary}${evidence ? ":" : "."}`,
    evidence,
    `[lmctl] ${advice ?? ""}`,
  ]
    .filter(Boolean).join("\n");
}

export function roundsUsedUp(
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
