import { formatDuration } from "../../team/time.ts";
import { type Style, styled, type Text } from "../output/text.ts";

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

export const NOT_KNOWN: Text = styled("dim", "n/a");

export function ago(at: number): string {
  const ms = Date.now() - at;
  return ms < 10_000 ? "just now" : `${formatDuration(ms).replace(/(?<=[a-z])\d.*/, "")} ago`;
}

/** A table's heading row. */
export function headings(...names: string[]): Text[] {
  return names.map((name) => styled("dim", name));
}
