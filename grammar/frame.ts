import type { Span } from "./teamfile.ts";

/** A line of a teamfile as a terminal can show it, split at a span. */
export interface Frame {
  before: string;
  inside: string;
  after: string;
}

/** With its gutter, this fits 80 columns. A line that wraps is parted from the marks under it. */
const WIDTH = 72;
const MOST_BEFORE = 30;
const MOST_INSIDE = 40;

/** The line that starts at `lineStart` and holds `span`, cut short around the span if it is long. */
export function frameOf(text: string, span: Span, lineStart: number): Frame {
  const start = Math.max(span.start, lineStart);
  const end = Math.max(start, span.end);
  const [rest] = text.slice(end, end + WIDTH + 1).split(/[\r\n]/, 1);
  const fits = end - lineStart + rest.length <= WIDTH;
  const from = fits ? lineStart : Math.max(lineStart, start - MOST_BEFORE);
  const before = (from > lineStart ? "…" : "") + text.slice(from, start);
  const inside = clip(text.slice(start, end), fits ? WIDTH : MOST_INSIDE);
  const after = clip(rest, WIDTH - before.length - inside.length);
  return { before: visible(before), inside: visible(inside), after: visible(after) };
}

function clip(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

/** Tabs have no fixed width, and controls could move the cursor or reorder the line. */
function visible(text: string): string {
  return text
    .replace(/\p{Surrogate}/gu, "")
    .replaceAll("\t", "    ")
    .replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, "\uFFFD");
}
