/** The wording that all diagnostics share. */
import { nearest } from "./suggest.ts";
import type { Diagnostic, Line, Member, Pair, Span } from "./teamfile.ts";

/** Puts the name of the member before the message. */
export function about(member: Member, diagnostic: Diagnostic): Diagnostic {
  if (!member.alias) return diagnostic;
  const alias = shorten(member.alias);
  const prefix = diagnostic.severity === "error" ? `${alias}:` : `[${alias}]`;
  return { ...diagnostic, message: `${prefix} ${diagnostic.message}` };
}

/** A "did you mean" label, with a fix if only one candidate is that near. */
export function didYouMean(
  word: string,
  candidates: Iterable<string>,
  span: Span,
): Pick<Diagnostic, "label" | "fix"> {
  const found = nearest(word, candidates).slice(0, 3);
  if (found.length === 0) return {};
  const label = `did you mean ${found.map(quote).join(" or ")}?`;
  // To drop the # of `access=read# why` would turn a comment into pairs.
  return found.length === 1 && !word.includes("#")
    ? { label, fix: { span, text: found[0] } }
    : { label };
}

/** A user's text as a message shows it. */
export function quote(text: string): string {
  return `"${shorten(text)}"`;
}

/** The pair for `key` on a line itself. */
export function pairFor(line: Line, key: string): Pair | undefined {
  return line.pairs.find((pair) => pair.key === key);
}

/** Where to point at a member's `key`: its own or inherited value, or else its line. */
export function spanFor(member: Member, key: string): Span {
  const pair = pairFor(member, key) ?? member.inherited.find((each) => each.key === key);
  if (!pair) return member.span;
  return pair.value ? pair.valueSpan : pair.span;
}

export function inFileOrder(diagnostics: Diagnostic[]): Diagnostic[] {
  return diagnostics.toSorted((a, b) => a.span.start - b.span.start);
}

function shorten(text: string): string {
  return text.length > 200 ? `${text.slice(0, 199).toWellFormed()}…` : text;
}
