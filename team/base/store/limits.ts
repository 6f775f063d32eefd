/** The usage limits that turns have met, which all work on the same account shares. */
import { Store } from "./store.ts";

/** Whom a limit binds. An empty `account` is the provider's usual login. */
export interface LimitKey {
  provider: string;
  account: string;
  /** It is empty if the limit binds the whole account. */
  model: string;
}

export interface LimitRow extends LimitKey {
  message: string;
  since: number;
  resetAt: number | null;
  /** When the next turn may try whether it has lifted. */
  nextTryAt: number;
  /** How many tries have failed with no reset time to go by. */
  probes: number;
  /** The turn that is trying, if it still runs. */
  probeTurnId: number | null;
}

export interface LimitWindow extends Omit<LimitKey, "model"> {
  name: string;
  usedShare: number;
  resetAt?: number | null;
}

const SELECT = `SELECT provider, account, model, message, since, reset_at AS resetAt,
  next_try_at AS nextTryAt, probes, probe_turn_id AS probeTurnId FROM limits`;
const BINDS = "provider = ? AND account = ? AND model IN ('', ?)";

export function allLimits(store: Store): LimitRow[] {
  return store.all(`${SELECT} ORDER BY since`);
}

/** The limits on an account and on one of its models, the one that lasts longest first. */
export function limitsOn(store: Store, { provider, account, model }: LimitKey): LimitRow[] {
  return store.all(`${SELECT} WHERE ${BINDS} ORDER BY next_try_at DESC`, provider, account, model);
}

export function saveLimit(store: Store, row: LimitRow): void {
  store.run(
    `REPLACE INTO limits (provider, account, model, message, since, reset_at, next_try_at, probes,
       probe_turn_id) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[row.provider, row.account, row.model, row.message, row.since, row.resetAt, row.nextTryAt],
    ...[row.probes, row.probeTurnId],
  );
}

export function removeLimits(store: Store, { provider, account, model }: LimitKey): void {
  store.run(`DELETE FROM limits WHERE ${BINDS}`, provider, account, model);
}

export function saveLimitWindow(store: Store, window: LimitWindow): void {
  store.run(
    "REPLACE INTO limit_windows VALUES (?, ?, ?, ?, ?, ?)",
    ...[window.provider, window.account, window.name, window.usedShare, window.resetAt, Date.now()],
  );
}

/** How much of each usage window the CLIs last said was used, but for windows that have reset. */
export function limitWindows(store: Store): LimitWindow[] {
  return store.all(
    `SELECT provider, account, name, used_share AS usedShare, reset_at AS resetAt
     FROM limit_windows WHERE coalesce(reset_at, seen_at + 5 * 3600000) > ? ORDER BY 1, 2, 3`,
    Date.now(),
  );
}
