/** Problems in free text: lines that their author probably meant to do something. */
import { quote } from "./diagnostic.ts";
import { KEYS } from "./keys.ts";
import { PLACEHOLDER } from "./member.ts";
import type { Lines } from "./syntax.ts";
import type { Diagnostic, Span } from "./teamfile.ts";

/** Prefixes from older teamfiles. Their lines are neither members nor notes. */
export const OLD_PREFIX = /^_(SESSION|CONNECT)_/;

const LOOKALIKE = /^([\s>*+\-•\d.)`\\_]*(?:member|session)[s\\_*`:]*)\s+(?:alias|provider)\s*=/i;
const STARTS_WITH_PAIR = new RegExp(String.raw`^\s*(?:${[...KEYS.keys()].join("|")})\s*=`, "i");

export function* checkNotes(text: string, lines: Lines): Generator<Diagnostic> {
  const memberEnds = new Set(lines.members.map((line) => line.span.end));
  for (const { span, fenced } of lines.notes) {
    const note = text.slice(span.start, span.end);
    const old = note.match(OLD_PREFIX)?.[0];
    const lookalike = fenced ? undefined : note.match(LOOKALIKE)?.[1];
    const previousEnd = span.start - (text.endsWith("\r\n", span.start) ? 2 : 1);
    if (old) yield oldPrefix(old, { start: span.start, end: span.start + old.length });
    else if (lookalike) {
      yield {
        severity: "warning",
        code: "looks-like-member",
        message: "this line looks like a member, but is read as a note",
        span: { start: span.start, end: span.start + lookalike.length },
        help: "a member's line begins with exactly _MEMBER_",
      };
    } else if (memberEnds.has(previousEnd) && STARTS_WITH_PAIR.test(note)) {
      yield {
        severity: "warning",
        code: "wrapped-member",
        message: "this line looks like more of the member above, but is read as a note",
        span,
        help: "put all of a member's pairs on one line",
      };
    }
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
