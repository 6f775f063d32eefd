/** Problems in free text: lines that their author probably meant to do something. */
import { quote } from "./diagnostic.ts";
import { KEYS } from "./keys.ts";
import { meantGuard } from "./member.ts";
import { closest } from "./suggest.ts";
import type { Lines } from "./syntax.ts";
import type { Diagnostic, Span } from "./teamfile.ts";
import { PLACEHOLDER } from "./values.ts";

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
/** A line's first word with the marks around it, if a pair follows. */
const WORD_BEFORE_PAIR = new RegExp(
  String.raw`^${MARKS}([a-z][a-z_]{0,20})[\\_*\`:\]-]*(?=\s+[\w.-]+\s*=)`,
  "i",
);
/** Two lines that became one: appended to a file with no final newline, or split by U+2028. */
const JOINED_PREFIX = new RegExp(
  String.raw`(?<=[^ \t\u00A0#/(\`"'“‘])_(?:MEMBER|DEFAULTS)_(?=\s+${PAIR})`,
);
const ANY_KEY = /(?<![\w.-])([\w.-]+)\s*=/g;

export function* checkNotes(text: string, lines: Lines): Generator<Diagnostic> {
  const pairLines = [...lines.members, ...lines.defaults];
  // By where each line ends: whom an error in the rest of that line would stop.
  const stopsByEnd = new Map<number, Diagnostic["stops"]>([
    ...lines.members.map(({ span }) => [span.end, span] as const),
    ...lines.defaults.map(({ span }) => [span.end, "everyone"] as const),
  ]);
  let above: Diagnostic["stops"];
  for (const { span, fenced } of lines.notes) {
    const note = text.slice(span.start, span.end);
    const old = note.match(OLD_PREFIX)?.[0];
    const lookalike = fenced ? undefined : checkLookalike(note, span);
    above ??= stopsByEnd.get(span.start - (text.endsWith("\r\n", span.start) ? 2 : 1));
    const wrapped = above !== undefined && startsWithPair(note);
    if (old) yield oldPrefix(old, { start: span.start, end: span.start + old.length });
    else if (lookalike) yield lookalike;
    else if (wrapped) yield wrappedLine(span, holdsGuard(note) ? above : undefined);
    // A word processor puts a blank line between the pieces of a line.
    if (!wrapped && note.trim() !== "") above = undefined;
  }
  for (const { comment } of pairLines) {
    const joined = comment && checkLookalike(text.slice(comment.start, comment.end), comment);
    if (joined) yield joined;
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

function startsWithPair(note: string): boolean {
  return STARTS_WITH_PAIR.test(note) || holdsGuard(note.match(/^\s*[\w.-]+=/)?.[0] ?? "");
}

/** Whether a text has a pair for `check`, `reviewer` or `protect`, even a misspelt one. */
function holdsGuard(text: string): boolean {
  return text.matchAll(ANY_KEY).some(([, key]) => meantGuard(key.toLowerCase()) !== undefined);
}

function wrappedLine(span: Span, stops: Diagnostic["stops"]): Diagnostic {
  const rest = "line looks like more of the member above, but is read as a note";
  const help = "put all of a member's pairs on one line";
  const code = "wrapped-member";
  if (!stops) return { severity: "warning", code, message: `this ${rest}`, span, help };
  return {
    severity: "error",
    code,
    message: "This line is read as a note, so the work that it guards would go unchecked",
    span,
    help: "join it to the line above, or put a # before it",
    stops,
  };
}

function checkLookalike(note: string, within: Span): Diagnostic | undefined {
  const first = note.match(WORD_BEFORE_PAIR);
  const misspelt = first && closest(first[1].replaceAll("_", ""), ["default", "defaults"])
    ? first
    : undefined;
  const match = misspelt ?? note.match(MISTYPED_PREFIX) ?? note.match(JOINED_PREFIX);
  if (!match) return undefined;
  const start = within.start + (match.index ?? 0);
  const span = { start, end: start + match[0].length };
  // An underscored word such as `_ALL_`, with no alias after it, can only be meant for everyone.
  if (misspelt || match[0] === "_DEFAULTS_" || holdsGuard(note) && isNameless(match[0], note)) {
    return looksLikeDefaults(span, holdsGuard(note));
  }
  return {
    severity: "warning",
    code: "looks-like-member",
    message: "this line looks like a member, but is read as a note",
    span,
    help: "a member has a line of its own, which begins with exactly _MEMBER_",
  };
}

function isNameless(prefix: string, note: string): boolean {
  return !/member|session/i.test(prefix) && !/\balias\s*=/i.test(note);
}

function looksLikeDefaults(span: Span, guarded: boolean): Diagnostic {
  const rest = "line looks like _DEFAULTS_, but is read as a note";
  const help = "begin a line with exactly _DEFAULTS_, or put a # before it if it is only a note";
  const code = "looks-like-defaults";
  if (!guarded) return { severity: "warning", code, message: `this ${rest}`, span, help };
  const message = `This ${rest}, so work would go unchecked`;
  return { severity: "error", code, message, span, help, stops: "everyone" };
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
