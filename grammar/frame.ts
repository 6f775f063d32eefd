import type { Span } from "./teamfile.ts";

/** A line of a teamfile as a terminal can show it, split at a span. */
export interface Frame {
  before: string;
  inside: string;
  after: string;
}

const MOST_BEFORE = 70;
const MOST_INSIDE = 100;
const MOST_AFTER = 50;

/** The line that starts at `lineStart` and holds `span`, cut short around the span if it is long. */
export function frameOf(text: string, span: Span, lineStart: number): Frame {
  const start = Math.max(span.start, lineStart);
  const from = Math.max(lineStart, start - MOST_BEFORE);
  const before = (from > lineStart ? "…" : "") + visible(text.slice(from, start));
  const inside = visible(clip(text.slice(start, span.end), MOST_INSIDE));
  const end = Math.max(start, span.end);
  const [rest] = text.slice(end, end + MOST_AFTER + 1).split(/[\r\n]/, 1);
  return { before, inside, after: visible(clip(rest, MOST_AFTER)) };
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
