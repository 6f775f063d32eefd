import type { Store } from "./store.ts";

/** The ids of the things that needed the user, who chose to leave them. */
export function dismissedKeys(store: Store): Set<string> {
  return new Set(store.all<{ key: string }>("SELECT key FROM dismissals").map(({ key }) => key));
}

export function addDismissal(store: Store, key: string): void {
  store.run("REPLACE INTO dismissals (key, at) VALUES (?, ?)", key, Date.now());
}
