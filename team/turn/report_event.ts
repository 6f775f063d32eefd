import type { ProviderEvent } from "../../providers/contract.ts";
import { saveLimitWindow } from "../base/store/mod.ts";
import { ActiveTurn } from "./active_turn.ts";

/** Passes on the events that are only shown or stored, and decide nothing about the turn. */
export function reportEvent(turn: ActiveTurn, event: ProviderEvent): void {
  if (event.type === "text") turn.note("text", event.text);
  if (event.type === "delta") turn.stream(event.text);
  if (event.type === "retry") turn.note("retry", event.message);
  if (event.type === "warning") turn.note("notice", event.message);
  if (event.type === "tool_result") {
    turn.report({ type: "tool_result", text: event.output, exitCode: event.exitCode });
  }
  if (event.type === "limit_window") {
    const { runtime: { store }, claim: { member: { line: { provider, account = "" } } } } = turn;
    store.attempt(() => saveLimitWindow(store, { ...event, provider, account }));
  }
}
