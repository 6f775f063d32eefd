/** What came of the person's last word, told on the page that they then see. */
import type { VNode } from "preact";
import { state, update } from "../store.ts";

let last: { text: string; on: string; wasShown?: boolean } | undefined;

/** `on` is the task on whose page it is told, or none for the end of the review. */
export function sayOutcome(text: string, on = ""): void {
  last = { text, on };
  update({});
}

export function Outcome(): VNode {
  const isHere = last?.on === (state.place.task ?? "");
  if (last && isHere) last.wasShown = true;
  else if (last?.wasShown) last = undefined;
  return <span class="outcome dim" role="status">{isHere && last?.text}</span>;
}
