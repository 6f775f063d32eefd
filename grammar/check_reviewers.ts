/** Problems with whom `reviewer=` names. */
import { about, didYouMean, pairFor, quote, spanFor } from "./diagnostic.ts";
import { aliasKey, type Diagnostic, MAX_MEMBERS, type Member } from "./teamfile.ts";

export function* checkReviewers(everyone: Member[]): Generator<Diagnostic> {
  const members = everyone.slice(0, MAX_MEMBERS);
  const known = new Set(everyone.map((member) => aliasKey(member.alias)));
  let hasWarnedOfDefault = false;
  for (const member of members) {
    const { alias, reviewer } = member;
    // Another team's member, given as FILE:ALIAS, is looked up when it is needed.
    if (reviewer === undefined || /.:./.test(reviewer)) continue;
    if (aliasKey(reviewer) === aliasKey(alias)) yield about(member, selfReview(member));
    else if (known.has(aliasKey(reviewer))) continue;
    else if (pairFor(member, "reviewer")) {
      yield about(member, unknownReviewer(member, members.filter((each) => each !== member)));
    } else if (!hasWarnedOfDefault) {
      hasWarnedOfDefault = true;
      yield unknownReviewer(member, members);
    }
  }
}

function selfReview(member: Member): Diagnostic {
  return {
    severity: "error",
    code: "self-review",
    message: "A member can't be its own reviewer",
    span: spanFor(member, "reviewer"),
    help: 'name another member, or write reviewer="" for no review',
  };
}

function unknownReviewer(member: Member, candidates: Member[]): Diagnostic {
  const { reviewer = "" } = member;
  const span = spanFor(member, "reviewer");
  const aliases = candidates.map(({ alias }) => alias).filter(Boolean);
  const { label, fix } = didYouMean(reviewer, aliases, span);
  const others = aliases.slice(0, 10).map(quote).join(", ") || "this team has no other";
  return {
    severity: "error",
    code: "unknown-reviewer",
    message: `Unknown reviewer ${quote(reviewer)}`,
    span,
    label,
    help: label ? undefined : `name one member: ${others}`,
    // The fix has no quotes, which an alias with spaces would need.
    fix: fix && /^[\p{L}\p{N}_.-]+$/u.test(fix.text) ? fix : undefined,
  };
}
