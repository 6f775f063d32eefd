/** A member's state for a person. In JSON, one that a person stopped is `failed` and `stopped`. */
export function shownState({ state, stopped }: { state: string; stopped: boolean }): string {
  return state === "failed" && stopped ? "stopped" : state;
}
