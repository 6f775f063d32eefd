import type { Diagnostic } from "./teamfile.ts";

/** A place in a text. Lines and columns count from 1. */
export interface Position {
  line: number;
  /** It is counted in characters. A BOM is not one, and an emoji is only one. */
  column: number;
  /** The offset at which the line starts. */
  lineStart: number;
}

/** A problem in a teamfile. Lines and columns count from 1, and the end is exclusive. */
export interface PlacedDiagnostic {
  severity: "error" | "warning";
  code: string;
  message: string;
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

/** Diagnostics as programs get them. */
export function withPositions(text: string, diagnostics: Diagnostic[]): PlacedDiagnostic[] {
  const locate = locator(text);
  return diagnostics.map(({ severity, code, message, span }) => {
    const [{ line, column }, end] = [locate(span.start), locate(span.end)];
    return { severity, code, message, line, column, endLine: end.line, endColumn: end.column };
  });
}

/** Gives the position of any offset in `text`, quickly however many are asked for. */
export function locator(text: string): (offset: number) => Position {
  const lineStarts = [text.startsWith("\uFEFF") ? 1 : 0, ...endsOf(text, /\r\n?|\n/g)];
  const astralEnds = endsOf(text, /[^\0-\uFFFF]/gu);
  return (offset) => {
    const at = Math.max(offset, lineStarts[0]);
    const line = countUpTo(lineStarts, at);
    const lineStart = lineStarts[line - 1];
    const astral = countUpTo(astralEnds, at) - countUpTo(astralEnds, lineStart);
    return { line, column: at - lineStart - astral + 1, lineStart };
  };
}

function endsOf(text: string, pattern: RegExp): number[] {
  return Array.from(text.matchAll(pattern), (match) => match.index + match[0].length);
}

function countUpTo(sorted: number[], limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
