import type { InputArea } from "../output/channel.ts";
import type { Size } from "../output/footer.ts";
import { rowsOf, shown, widthOf } from "../output/layout.ts";
import { styled } from "../output/text.ts";

/** A text that is being typed, and the cursor's index in it. */
export interface Draft {
  text: string;
  cursor: number;
}

/** Of a longer draft, only this much on each side of the cursor is laid out. */
const NEAR_CHARS = 4000;

/** Lays a draft out after the prompt's mark. It shows the rows around the cursor that fit. */
export function layOutDraft({ text, cursor }: Draft, size: Size): InputArea {
  // The mark takes two columns, and the cursor needs one after a full row.
  const columns = Math.max(size.columns - 3, 2);
  const before = text.slice(Math.max(0, cursor - NEAR_CHARS), cursor).split("\n");
  const [end, ...after] = text.slice(cursor, cursor + NEAR_CHARS).split("\n");
  const start = before.pop() ?? "";
  const above = before.flatMap((line) => rowsOf(line, columns));
  const own = rowsOf(start + end, columns);
  let [row, offset] = [0, shown(start).length];
  while (row < own.length - 1 && offset >= own[row].length) offset -= own[row++].length;

  const rows = [...above, ...own, ...after.flatMap((line) => rowsOf(line, columns))];
  const first = Math.max(0, above.length + row + 1 - size.rows);
  const mark = (i: number): string => i > 0 ? "  " : first > 0 ? "… " : "› ";
  return {
    rows: rows.slice(first, first + size.rows).map((row, i) => [styled("cyan", mark(i)), row]),
    cursor: { row: above.length + row - first, column: 2 + widthOf(own[row].slice(0, offset)) },
  };
}

/** How far the cursor is from the same column of the line above or below, if there is one. */
export function distanceToLine({ text, cursor }: Draft, way: "up" | "down"): number | undefined {
  const before = text.slice(0, cursor).split("\n");
  const [end, next] = text.slice(cursor).split("\n", 2);
  const length = (line: string): number => [...line].length;
  const column = length(before.pop() ?? "");
  const other = way === "up" ? before.pop() : next;
  if (other === undefined) return undefined;
  const target = Math.min(column, length(other));
  return 1 + (way === "up" ? column + length(other) - target : length(end) + target);
}
