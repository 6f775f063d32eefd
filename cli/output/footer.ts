/** The lines at the foot of a terminal that are redrawn in place: live lines, then any prompt. */
import type { InputArea } from "./channel.ts";
import { fit, widthOf } from "./layout.ts";
import { render, type Text } from "./text.ts";

export interface Footer {
  /** The characters that draw it, and leave the cursor in its place. */
  drawing: string;
  /** The width of each row above the cursor. */
  widthsAbove: readonly number[];
  cursorColumn: number;
}

export interface Size {
  columns: number;
  rows: number;
}

export const NO_FOOTER: Footer = { drawing: "", widthsAbove: [], cursorColumn: 0 };
export const USUAL_SIZE: Size = { columns: 80, rows: 24 };

/** The terminal's size. One that was never given a size, or has been closed, has the usual one. */
export function terminalSize(): Size {
  try {
    const size = Deno.consoleSize();
    return size.columns > 0 && size.rows > 0 ? size : USUAL_SIZE;
  } catch {
    return USUAL_SIZE;
  }
}

export function drawFooter(
  live: readonly Text[],
  input: InputArea = { rows: [""], cursor: { row: 0, column: 0 } },
  screen: Size & { colour: boolean },
): Footer {
  // Lines that wrap or scroll off the top couldn't be erased again.
  const rows = [...live, ...input.rows].slice(-Math.max(2, screen.rows))
    .map((row) => fit(row, screen.columns));
  const { row, column } = input.cursor;
  const below = Math.min(input.rows.length - 1 - row, rows.length - 1);
  const text = rows.map((row) => render(row, screen.colour)).join("\n");
  const toCursor = column > 0 ? `${up(below)}\x1b[${column}C` : "";
  const widthsAbove = rows.slice(0, -1 - below).map(widthOf);
  return { drawing: text + toCursor, widthsAbove, cursorColumn: column };
}

/** A terminal that was made narrower has wrapped the rows, so they are counted at today's width. */
export function eraseFooter({ widthsAbove, cursorColumn }: Footer, columns: number): string {
  const above = widthsAbove.reduce((sum, width) => sum + (Math.ceil(width / columns) || 1), 0);
  return `${up(above + Math.floor(cursorColumn / columns))}\x1b[J`;
}

function up(rows: number): string {
  return rows > 0 ? `\r\x1b[${rows}A` : "\r";
}
