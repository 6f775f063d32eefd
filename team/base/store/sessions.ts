import type { Store } from "./store.ts";

/** What lmctl knows about a provider's session. */
export interface SessionRow {
  id: string;
  provider: string;
  /** The member that it first ran for. */
  memberId: number | null;
  memo: string | null;
  /** What the member was last told about its team, as JSON. */
  briefing: string | null;
  model: string | null;
  messages: number;
  contextTokens: number | null;
  contextWindow: number | null;
}

export function sessionRow(store: Store, provider: string, id: string): SessionRow | undefined {
  return store.get(
    `SELECT id, provider, member_id AS memberId, memo, briefing, model, messages,
       context_tokens AS contextTokens, context_window AS contextWindow
     FROM sessions WHERE id = ? AND provider = ?`,
    ...[id, provider],
  );
}

/** Adds `messages` to a session's count, and replaces the other values that are given. */
export function updateSession(
  store: Store,
  change: Pick<SessionRow, "id" | "provider"> & Partial<SessionRow>,
): void {
  store.run(
    `INSERT INTO sessions (id, provider, memo, briefing, model, messages, context_tokens,
       context_window, member_id)
     VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
     ON CONFLICT DO UPDATE SET memo = coalesce(?3, memo), briefing = coalesce(?4, briefing),
       model = coalesce(?5, model), messages = messages + ?6,
       context_tokens = coalesce(?7, context_tokens),
       context_window = coalesce(?8, context_window)`,
    ...[change.id, change.provider, change.memo, change.briefing, change.model],
    ...[change.messages ?? 0, change.contextTokens, change.contextWindow, change.memberId],
  );
}

/** The providers that are known to have a session with this id. */
export function providersOfSession(store: Store, id: string): string[] {
  return store.all<{ provider: string }>("SELECT provider FROM sessions WHERE id = ?", id)
    .map((row) => row.provider);
}

/** The models that a provider was seen to run. */
export function seenModels(store: Store, provider: string): string[] {
  return store.all<{ model: string }>("SELECT model FROM seen_models WHERE provider = ?", provider)
    .map((row) => row.model);
}

export function addSeenModel(store: Store, provider: string, model: string): void {
  store.run("INSERT OR IGNORE INTO seen_models VALUES (?, ?)", provider, model);
}
