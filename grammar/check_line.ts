/** Problems in how a line of pairs is written. */
import { didYouMean, pairFor, quote } from "./diagnostic.ts";
import { GUARD_KEYS, KEY_RULES, KEYS } from "./keys.ts";
import { meantGuard, meantLimit } from "./member.ts";
import type { PairLine } from "./syntax.ts";
import type { Diagnostic, Pair, Span } from "./teamfile.ts";
import { readAccess } from "./values.ts";

const JOINED_PAIR = new RegExp(`[,;:|&"'”’](?:${[...KEYS.keys()].join("|")})=`, "i");
const JOINED_LIMIT = new RegExp(`(?:access|budget|${GUARD_KEYS.join("|")})=`, "i");
const GUARD_PAIR = new RegExp(String.raw`\s(?:${GUARD_KEYS.join("|")})=\S`, "i");
const LIMIT_PAIR = /(?:^|\s)(?:access\s*=\s*["'“‘]?read|budget\s*=\s*["'“‘]?\$?\d)/i;

export function* checkLine(text: string, line: PairLine): Generator<Diagnostic> {
  const indent = { start: line.prefix.start, end: line.prefix.end - line.keyword.length };
  if (indent.end > indent.start) {
    yield {
      severity: "warning",
      code: "indented-member",
      message: `this line is indented, but still ${
        line.keyword === "_MEMBER_" ? "declares a member" : "gives defaults"
      }`,
      span: line.prefix,
      help: "remove the indentation, or put a # before it if it is only an example",
      fix: { span: indent, text: "" },
    };
  }
  if (line.unclosed) {
    yield {
      severity: "error",
      code: "unclosed-quote",
      message: "This quote is never closed",
      span: line.unclosed,
      help: "a value ends on the line where it starts",
    };
  }
  // A line of junk would otherwise give thousands of these.
  for (const span of line.strays.slice(0, 10)) yield strayText(text, line, span);
  yield* checkKeys(line);
  yield* checkSwallowed(text, line);
}

function strayText(text: string, line: PairLine, span: Span): Diagnostic {
  const stray = text.slice(span.start, span.end);
  const diagnostic: Diagnostic = {
    severity: "error",
    code: "stray-text",
    message: `Expected key=value, found ${quote(stray)}`,
    span,
    help: "write pairs as key=value with spaces between them, and start a comment with #",
  };
  if (/^[,;:]$/.test(stray)) return { ...diagnostic, fix: { span, text: "" } };
  const before = line.pairs.findLast((pair) => pair.span.end <= span.start);
  if (before && !before.quoted && before.key !== "role" && before.value.includes("#")) {
    return { ...diagnostic, help: "to start a comment, put a space before the #" };
  }
  if (!before || !KEY_RULES.get(before.key)?.spaced) return diagnostic;
  if (before.quoted) {
    return { ...diagnostic, help: `there are no escapes: to use " in a value, put ' around it` };
  }
  const whole = { start: before.valueSpan.start, end: span.end };
  const value = text.slice(whole.start, whole.end);
  // Words after an alias or a path may as well be a remark, or a pair that lacks its `=`.
  const certain = before.key === "role" && !/["=]|\b(access|budget)\b/i.test(value);
  return {
    ...diagnostic,
    help: `a value with spaces needs quotes: ${before.key}=${quote(value)}`,
    fix: certain ? { span: whole, text: `"${value}"` } : undefined,
  };
}

function* checkKeys(line: PairLine): Generator<Diagnostic> {
  const seen = new Set<string>();
  const present = new Set(line.pairs.map((pair) => pair.key));
  for (const pair of line.pairs) {
    if (seen.has(pair.key)) {
      yield {
        severity: "error",
        code: "repeated-key",
        message: `Repeated key ${quote(pair.key)}`,
        span: pair.span,
        help: "keep one of them",
      };
    } else if (!KEYS.has(pair.key)) yield unknownKey(pair, present);
    seen.add(pair.key);
  }
}

function unknownKey(pair: Pair, present: Set<string>): Diagnostic {
  if (/^(?:no[-_]?)?sandbox(?:ed)?$/.test(pair.key)) {
    return {
      severity: "warning",
      code: "unknown-key",
      message: `${pair.key}= has no effect: a teamfile can't turn the sandbox off or on`,
      span: pair.keySpan,
      help: "expose= and unconfined= open it; only `sandbox = false` in config.toml turns it off",
    };
  }
  const limit = meantLimit(pair);
  // Its value shows that `mode=read` is no misspelt `model`.
  const { label, fix } = !limit && /^read([-_ ]?only)?$/i.test(pair.value)
    ? { label: 'did you mean "access"?', fix: undefined }
    : didYouMean(pair.key, KEYS.keys(), pair.keySpan);
  let help = label ? undefined : `the keys are ${[...KEYS.keys()].join(", ")}`;
  const guard = pair.value.trim() ? meantGuard(pair.key) : undefined;
  if (guard && !present.has(guard)) {
    // Unlike a limit, it can't be applied on a guess, since a check is a command that gets run.
    return {
      severity: "error",
      code: "misspelt-key",
      message: `Unknown key ${quote(pair.key)}, so work would go without its ${guard}=`,
      span: pair.keySpan,
      label: `did you mean ${quote(guard)}?`,
      fix: { span: pair.keySpan, text: guard },
    };
  }
  if (limit && !present.has(limit)) help = `to be safe, it counts as ${limit}=${pair.value}`;
  return {
    severity: "warning",
    code: "unknown-key",
    message: `unknown key ${quote(pair.key)}`,
    span: pair.keySpan,
    label,
    help,
    fix: fix && !present.has(fix.text) && !widens(fix.text, pair) ? fix : undefined,
  };
}

/** A guess may narrow what a member can do, never widen it. */
function widens(key: string, pair: Pair): boolean {
  return key === "expose" || key === "unconfined" ||
    (key === "access" && readAccess(pair.value) === "full");
}

/** A pair that ended up inside a value or a comment is lost, and with it any limit that it set. */
function* checkSwallowed(text: string, line: PairLine): Generator<Diagnostic> {
  const code = "swallowed-pair";
  const limited = pairFor(line, "access") !== undefined;
  const hidesLimit = (key: string, value: string): boolean =>
    !limited && LIMIT_PAIR.test(value) || key === "role" && GUARD_PAIR.test(value);
  for (const { key, value, quoted, valueSpan: span } of line.pairs) {
    const message = `value of ${quote(key)} runs into another pair`;
    if (!quoted && (JOINED_PAIR.test(value) || JOINED_LIMIT.test(value))) {
      const help = "put a space between pairs, or quotes around the value";
      yield { severity: "error", code, message: `The ${message}`, span, help };
    } else if (span.start !== line.unclosed?.start && hidesLimit(key, value)) {
      const help = "inside quotes it sets no limit; check where the quote closes";
      yield { severity: "warning", code, message: `the ${message}`, span, help };
    }
  }
  const last = line.pairs.at(-1);
  if (!line.comment || last?.key !== "role" || last.quoted) return;
  const comment = text.slice(line.comment.start, line.comment.end);
  if (/^#\S/.test(comment) && (LIMIT_PAIR.test(comment) || GUARD_PAIR.test(comment))) {
    yield {
      severity: "error",
      code,
      message: "This # starts a comment, which hides the limit after it",
      span: line.comment,
      help: "put quotes around the role, or a space after the #",
    };
  }
}
