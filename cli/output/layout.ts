import { plain, render, type Text } from "./text.ts";
import { graphemes, stringWidth } from "./unicode.ts";

/**
 * Characters of one column, which spare most texts the loading of string-width: ASCII, Latin and
 * Cyrillic letters, common punctuation, and lmctl's own symbols and spinner.
 */
const NARROW = /^[ -~¡-¬®-ɏЀ-џ‐-‧€→─│└├▸›✓✗\u2800-\u28ff]*$/;

/** How many terminal columns a one-line text takes. */
export function widthOf(text: Text): number {
  const line = render(text);
  return NARROW.test(line) ? line.length : stringWidth(line);
}

/** Lines with their cells in columns. Those at the `right` indexes are aligned for numbers. */
export function table(rows: readonly (readonly Text[])[], right: readonly number[] = []): Text[] {
  const sizes = rows.map((row) => row.map(widthOf));
  const widths: number[] = [];
  for (const row of sizes) row.forEach((size, i) => widths[i] = Math.max(widths[i] ?? 0, size));
  return rows.map((row, r) => {
    const cells = row.slice(0, sizes[r].findLastIndex((size) => size > 0) + 1);
    return cells.map((cell, i) => {
      const padding = " ".repeat(widths[i] - sizes[r][i]);
      const gap = i > 0 ? "  " : "";
      if (right.includes(i)) return [gap, padding, cell];
      return [gap, cell, i < cells.length - 1 ? padding : ""];
    });
  });
}

/** A text on one line of at most `columns`, with an ellipsis if it was cut. */
export function fit(text: Text, columns: number): Text {
  const whole = plain(text);
  const fits = whole.length <= columns * 8 && widthOf(whole) <= columns;
  let left = fits ? Infinity : columns;
  const cut = (part: Text): Text => {
    if (typeof part !== "string") {
      return "style" in part ? { ...part, text: cut(part.text) } : part.map(cut);
    }
    const line = render(part.slice(0, columns * 8).replace(/\s*[\n\t]\s*/g, " "));
    if (fits) return line;
    let kept = "";
    for (const char of NARROW.test(line) ? line : graphemes(line)) {
      if (left <= 0) break;
      left -= widthOf(char);
      kept += left > 0 ? char : "…";
    }
    return kept;
  };
  return cut(text);
}

/** Breaks a paragraph at spaces. A `quoted command` stays on one line, so that it can be pasted. */
export function wrap(paragraph: string, columns: number): string[] {
  const lines: string[] = [];
  for (const word of paragraph.match(/(?:`[^`]*`|\S)+/g) ?? []) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && widthOf(longer) <= columns) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/**
 * Breaks one line into rows of at most `columns`, after a space where it can. Joined, the rows are
 * the line as `shown` gives it.
 */
export function rowsOf(line: string, columns: number): string[] {
  const text = shown(line);
  const rows: string[] = [];
  let [row, width] = ["", 0];
  for (const char of NARROW.test(text) ? text : graphemes(text)) {
    while (row !== "" && width + widthOf(char) > columns) {
      const end = row.lastIndexOf(" ") + 1 || row.length;
      rows.push(row.slice(0, end));
      row = row.slice(end);
      width = widthOf(row);
    }
    row += char;
    width += widthOf(char);
  }
  return [...rows, row];
}

/** A line with nothing in it whose width depends on the terminal. */
export function shown(line: string): string {
  return render(line.replaceAll("\t", "    "));
}

/** `950`, `12.3k`, `1.2M`. */
export function compact(n: number): string {
  if (n < 1000) return String(n);
  const [size, unit] = n < 999_500 ? [n / 1000, "k"] : [n / 1_000_000, "M"];
  return `${Number(size.toFixed(size < 100 ? 1 : 0))}${unit}`;
}
