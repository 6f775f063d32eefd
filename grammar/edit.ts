/** Edits to a teamfile's text. Each changes only the characters that it must. */
import { pairFor, quote } from "./diagnostic.ts";
import { parseLines } from "./syntax.ts";
import type { Diagnostic, Edit, Line, Member, Span, Teamfile } from "./teamfile.ts";

/**
 * Changes a member's pairs, and adds those that it lacks after its last one. `member` must have
 * been parsed from `text`. Throws if a value can't be written so that it reads back the same.
 */
export function setPairs(text: string, member: Member, pairs: Record<string, string>): string {
  const edits: Edit[] = [];
  let added = "";
  for (const [key, value] of Object.entries(pairs)) {
    const pair = pairFor(member, key);
    if (!pair) added += ` ${key}=${formatValue(key, value)}`;
    else if (pair.value !== value) {
      edits.push({ span: pair.valueSpan, text: formatValue(key, value, pair.quoted) });
    }
  }
  const end = member.pairs.at(-1)?.span.end ??
    text.indexOf("_MEMBER_", member.span.start) + "_MEMBER_".length;
  if (added) edits.push({ span: { start: end, end }, text: added });

  const spaced = edits.map((edit) =>
    touchesNext(text, edit.span) ? { ...edit, text: `${edit.text} ` } : edit
  );
  const edited = applyEdits(text, spaced);
  const line = edited.slice(member.span.start, member.span.end + edited.length - text.length);
  const [reread] = parseLines(line).members;
  for (const [key, value] of Object.entries(pairs)) {
    if (pairFor(reread, key)?.value === value) continue;
    throw new Error(`Cannot write ${key}= on the line of ${member.alias}, which has an error`);
  }
  return edited;
}

/** Removes a line's pairs, each with the space before it. `line` must come from `text`. */
export function removePairs(text: string, line: Line, keys: readonly string[]): string {
  const edits = line.pairs.filter((pair) => keys.includes(pair.key)).map(({ span }) => {
    const kept = text.slice(line.span.start, span.start).trimEnd().length;
    const start = touchesNext(text, span) ? span.start : line.span.start + kept;
    return { span: { start, end: span.end }, text: "" };
  });
  return applyEdits(text, edits);
}

/** Gives a key a default, on the `_DEFAULTS_` line or on a new one above the first member. */
export function setDefault(
  { text, defaults: [line], members }: Teamfile,
  key: string,
  value: string,
): string {
  if (!line) {
    const start = text.indexOf("_MEMBER_", members[0].span.start);
    const indent = text.slice(members[0].span.start, start).replace("\uFEFF", "");
    const added = formatDefaults({ [key]: value }) + lineEndOf(text) + indent;
    return applyEdits(text, [{ span: { start, end: start }, text: added }]);
  }
  const pair = pairFor(line, key);
  if (pair?.value === value) return text;
  const end = line.pairs.at(-1)?.span.end ??
    text.indexOf("_DEFAULTS_", line.span.start) + "_DEFAULTS_".length;
  const span = pair?.span ?? { start: end, end };
  const [before, after] = [pair ? "" : " ", touchesNext(text, span) ? " " : ""];
  return applyEdits(text, [{ span, text: `${before}${key}=${formatValue(key, value)}${after}` }]);
}

/** One `_MEMBER_` line, with no line end. Throws if a value can't be written. */
export function formatMember(pairs: Record<string, string | undefined>): string {
  return formatLine("_MEMBER_", pairs);
}

/** One `_DEFAULTS_` line, with no line end. Throws if a value can't be written. */
export function formatDefaults(pairs: Record<string, string | undefined>): string {
  return formatLine("_DEFAULTS_", pairs);
}

/** Adds a member as the last line, with the line end that the file uses. */
export function appendMember(text: string, pairs: Record<string, string | undefined>): string {
  const lineEnd = lineEndOf(text);
  const atLineStart = /^\uFEFF?$/.test(text) || /[\r\n]/.test(text.slice(-1));
  return `${text}${atLineStart ? "" : lineEnd}${formatMember(pairs)}${lineEnd}`;
}

/** Applies the diagnostics' fixes. Of two that overlap, only the first is applied. */
export function applyFixes(
  text: string,
  diagnostics: readonly Diagnostic[],
): { text: string; fixed: Diagnostic[] } {
  const edits = disjoint(diagnostics.flatMap((diagnostic) => diagnostic.fix ?? []));
  const applied = new Set<Edit | undefined>(edits);
  const fixed = diagnostics.filter((diagnostic) => applied.has(diagnostic.fix));
  return { text: applyEdits(text, edits), fixed };
}

/** A value with the quotes that it needs. Throws if it can't be written. */
export function formatValue(key: string, value: string, quoted = false): string {
  const cannot = `Cannot write ${key}=${quote(value)} in a teamfile`;
  if (/[^\P{Cc}\t]/u.test(value) || !value.isWellFormed()) {
    throw new Error(`${cannot}: it holds a line break or a control character`);
  }
  if (!quoted && /^[\p{L}\p{N}_.\/:@+~$-]+$/u.test(value)) return value;
  if (!value.includes('"')) return `"${value}"`;
  if (!value.includes("'")) return `'${value}'`;
  if (!/[“”„]/.test(value)) return `“${value}”`;
  throw new Error(`${cannot}: it holds every kind of quote, and there are no escapes`);
}

function lineEndOf(text: string): string {
  return text.match(/\r\n?|\n/)?.[0] ?? "\n";
}

function formatLine(keyword: string, pairs: Record<string, string | undefined>): string {
  const written = Object.entries(pairs)
    .flatMap(([key, value]) => value === undefined ? [] : `${key}=${formatValue(key, value)}`);
  return [keyword, ...written].join(" ");
}

/** Whether something follows the span with no space between, as it may after a closing quote. */
function touchesNext(text: string, span: Span): boolean {
  return /\S/.test(text.charAt(span.end));
}

function applyEdits(text: string, edits: Edit[]): string {
  let edited = "";
  let from = 0;
  for (const edit of disjoint(edits)) {
    edited += text.slice(from, edit.span.start) + edit.text;
    from = edit.span.end;
  }
  return edited + text.slice(from);
}

function disjoint(edits: Edit[]): Edit[] {
  const kept: Edit[] = [];
  for (const edit of edits.toSorted((a, b) => a.span.start - b.span.start)) {
    if (edit.span.start >= (kept.at(-1)?.span.end ?? 0)) kept.push(edit);
  }
  return kept;
}
