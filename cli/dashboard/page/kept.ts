/** What this browser tab remembers across Back and a reload: drafts, searches, and the scroll. */
import { update } from "./store.ts";

/** Each value as JSON. It serves alone if storage is full or turned off. */
const known = new Map<string, string | null>();

export function kept<Value>(key: string, otherwise: Value): Value {
  if (!known.has(key)) known.set(key, orNull(() => sessionStorage.getItem(key)));
  const json = known.get(key);
  return json ? JSON.parse(json) : otherwise;
}

/** Remembers a value, and draws the page with it. */
export function keep(key: string, value: unknown): void {
  keepQuietly(key, value);
  update({});
}

/** Remembers a value that the page doesn't show. */
export function keepQuietly(key: string, value: unknown): void {
  const json = JSON.stringify(value) ?? "";
  known.set(key, json);
  orNull(() => sessionStorage.setItem(key, json));
}

function orNull<Value>(useStorage: () => Value): Value | null {
  try {
    return useStorage();
  } catch {
    return null;
  }
}
