/** Problems in free text: lines that their author probably meant to do something. */
import { quote } from "./diagnostic.ts";
import { KEYS } from "./keys.ts";
import { PLACEHOLDER } from "./member.ts";
import type { Lines } from "./syntax.ts";
import type { Diagnostic, Span } from "./teamfile.ts";

/** Prefixes from older teamfiles. Their lines are neither members nor notes. */
export const OLD_PREFIX = /^_(SESSION|CONNECT)_/;

const PAIR = String.raw`(?:${[...KEYS.keys()].join("|")})\s*=`;
const STARTS_WITH_PAIR = new RegExp(String.raw`^\s*${PAIR}`, "i");
/** Bullets, quotes and emphasis, but no letter and no comment's mark. */
const MARKS = String.raw`[^a-z#/\u00C0-\u1FFF\u3040-\uD7FF]*`;
const MISTYPED_PREFIX = new RegExp(
  String.raw`^(?:${MARKS}(?:member|session)[s\\_*\`:]*|_(?!TEAM_)[a-z]+_)(?=\s+${PAIR})`,
  "i",
);
/** Two lines that became one: appended to a file with no final newline, or split by U+2028. */
const JOINED_PREFIX = new RegExp(
  String.raw`(?<=[^ \t\u00A0#/(\`"'“‘])_MEMBER_(?=\s+${PAIR})`,
);

export function* checkNotes(text: string, lines: Lines): Generator<Diagnostic> {
  const memberEnds = new Set(lines.members.map((line) => line.span.end));
  let afterMember = false;
  for (const { span, fenced } of lines.notes) {
    const note = text.slice(span.start, span.end);
    const old = note.match(OLD_PREFIX)?.[0];
    const lookalike = !fenced && (note.match(MISTYPED_PREFIX) ?? note.match(JOINED_PREFIX));
    afterMember ||= memberEnds.has(span.start - (text.endsWith("\r\n", span.start) ? 2 : 1));
    const wrapped: boolean = afterMember && STARTS_WITH_PAIR.test(note);
    // A word processor puts a blank line between the pieces of a line.
    afterMember &&= wrapped || note.trim() === "";
    if (old) yield oldPrefix(old, { start: span.start, end: span.start + old.length });
    else if (lookalike) yield looksLikeMember(span, lookalike);
    else if (wrapped) {
      yield {
        severity: "warning",
        code: "wrapped-member",
        message: "this line looks like more of the member above, but is read as a note",
        span,
        help: "put all of a member's pairs on one line",
      };
    }
  }
  for (const { comment } of lines.members) {
    const joined = comment && text.slice(comment.start, comment.end).match(JOINED_PREFIX);
    if (joined) yield looksLikeMember(comment, joined);
  }
}

export function* checkPlaceholders(text: string): Generator<Diagnostic> {
  for (const { 0: blank, index: start } of text.matchAll(new RegExp(PLACEHOLDER, "g"))) {
    yield {
      severity: "warning",
      code: "unfilled-template",
      message: `the template placeholder ${quote(blank)} wasn't filled in`,
      span: { start, end: start + blank.length },
    };
  }
}

function looksLikeMember(within: Span, { 0: prefix, index = 0 }: RegExpMatchArray): Diagnostic {
  const start = within.start + index;
  return {
    severity: "warning",
    code: "looks-like-member",
    message: "this line looks like a member, but is read as a note",
    span: { start, end: start + prefix.length },
    help: "a member has a line of its own, which begins with exactly _MEMBER_",
  };
}

function oldPrefix(prefix: string, span: Span): Diagnostic {
  if (prefix === "_SESSION_") {
    return {
      severity: "error",
      code: "retired-prefix",
      message: "_SESSION_ is a retired prefix; rename it to _MEMBER_",
      span,
      fix: { span, text: "_MEMBER_" },
    };
  }
  return {
    severity: "warning",
    code: "deprecated-connect",
    message: "_CONNECT_ is deprecated and has no effect",
    span,
    help: "delete the line: any member can call another team's member as FILE:ALIAS",
  };
}
