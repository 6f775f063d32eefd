import type { Store } from "./store.ts";

/** The store in `diagnose --json`. */
export interface StoreCheck {
  path: string;
  format: number;
  bytes: number;
  turns: number;
  messages: number;
  /** `ok`, or SQLite's first complaint. */
  integrity: string;
}

export function checkStore(store: Store): StoreCheck {
  const [counts] = store.all<Omit<StoreCheck, "path" | "format">>(
    `SELECT (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size) AS bytes,
       (SELECT count(*) FROM turns) AS turns, (SELECT count(*) FROM messages) AS messages,
       (SELECT integrity_check FROM pragma_integrity_check LIMIT 1) AS integrity`,
  );
  return { path: store.path, format: store.version(), ...counts };
}
