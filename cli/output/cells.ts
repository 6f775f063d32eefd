import { formatDuration } from "../../team/time.ts";
import { fit, table, widthOf } from "./layout.ts";
import { type Style, styled, type Text } from "./text.ts";

const COLOURS: Record<string, Style> = {
  working: "green",
  running: "green",
  delivering: "green",
  in_flight: "green",
  waiting: "blue",
  queued: "blue",
  terminal: "cyan",
  unseeded: "yellow",
  stalled: "yellow",
  failed: "red",
  undeliverable: "red",
};

/** The state of a member, a lane or a message, in its colour. */
export function stateText(state: string): Text {
  return COLOURS[state] ? styled(COLOURS[state], state) : state;
}

/** A member's state for a person. In JSON, one that a person stopped is `failed` and `stopped`. */
export function shownState({ state, stopped }: { state: string; stopped: boolean }): string {
  return state === "failed" && stopped ? "stopped" : state;
}

export const NOT_KNOWN: Text = styled("dim", "n/a");

export function ago(at: number): string {
  const ms = Date.now() - at;
  return ms < 10_000 ? "just now" : `${formatDuration(ms).replace(/(?<=[a-z])\d.*/, "")} ago`;
}

/** A table's heading row. */
export function headings(...names: string[]): Text[] {
  return names.map((name) => styled("dim", name));
}

const NARROWEST = 12;

/** A table whose `shrink` columns are cut short, the widest first, until it fits a width. */
export function tableWithin(
  rows: readonly (readonly Text[])[],
  columns: number,
  { shrink, right }: { shrink: readonly number[]; right: readonly number[] },
): Text[] {
  for (let most = columns;; most--) {
    const cut = rows.map((row) =>
      row.map((cell, i) => shrink.includes(i) ? fit(cell, most) : cell)
    );
    const lines = table(cut, right);
    if (most <= NARROWEST || lines.every((line) => widthOf(line) <= columns)) return lines;
  }
}
