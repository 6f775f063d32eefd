import type { Store } from "./store.ts";

/**
 * What became of a request. A question is `answered`. An approval is `approved` once or `always`,
 * `denied`, `expired` when nobody answered in time, or `withdrawn` when its call no longer waits.
 */
export type AskState =
  | "open"
  | "answered"
  | "approved"
  | "always"
  | "denied"
  | "expired"
  | "withdrawn";

/** A question or an approval that a member put to a person. */
export interface AskRow {
  id: number;
  kind: "question" | "approval";
  memberId: number;
  turnId: number;
  owner: string;
  state: AskState;
  since: number;
  /** When the member gives up. It is null if the member doesn't wait, or no longer does. */
  waitsUntil: number | null;
  choicesJson: string;
  tool: string | null;
  command: string | null;
  path: string | null;
  text: string;
  /** The answer to a question, or the reason for a denial. */
  answer: string | null;
  /** Names the work that an approval is about. Such an approval belongs to no turn. */
  subject: string | null;
}

export type NewAsk =
  & Pick<AskRow, "kind" | "memberId" | "turnId" | "owner" | "text">
  & { waitsUntil?: number; choices?: readonly string[] }
  & { tool?: string; command?: string; path?: string; subject?: string };

const SELECT = `SELECT id, kind, member_id AS memberId, turn_id AS turnId, owner, state, since,
  waits_until AS waitsUntil, choices_json AS choicesJson, tool, command, path, text, answer,
  subject FROM asks`;

export function addAsk(store: Store, ask: NewAsk): number {
  return store.insert(
    `INSERT INTO asks (kind, member_id, turn_id, owner, since, waits_until, choices_json, tool,
       command, path, text, subject) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[ask.kind, ask.memberId, ask.turnId, ask.owner, Date.now(), ask.waitsUntil],
    ...[JSON.stringify(ask.choices ?? []), ask.tool, ask.command, ask.path, ask.text, ask.subject],
  );
}

export function askById(store: Store, id: number): AskRow | undefined {
  return store.get(`${SELECT} WHERE id = ?`, id);
}

/** The latest approval about some work that is open, or that a person has answered. */
export function askAbout(store: Store, memberId: number, subject: string): AskRow | undefined {
  const sql = `${SELECT} WHERE member_id = ? AND subject = ? AND state != 'withdrawn'`;
  return store.get(`${sql} ORDER BY id DESC LIMIT 1`, memberId, subject);
}

/** The words of each request about a session's work that a person has approved. */
export function approvedWorkOf(store: Store, memberId: number): string[] {
  const sql = `${SELECT} WHERE member_id = ? AND subject IS NOT NULL AND state = 'approved'`;
  return store.all<AskRow>(sql, memberId).map(({ text }) => text);
}

/** Withdraws a session's approvals of work that are open or denied, so that they can be asked anew. */
export function withdrawWorkApprovals(store: Store, memberId: number): void {
  store.run(
    `UPDATE asks SET state = 'withdrawn', closed_at = coalesce(closed_at, ?)
     WHERE member_id = ? AND subject IS NOT NULL AND state IN ('open', 'denied')`,
    ...[Date.now(), memberId],
  );
}

/** The requests that nobody has answered, oldest first, those of dead processes included. */
export function openAskRows(store: Store): AskRow[] {
  return store.all(`${SELECT} INDEXED BY asks_open WHERE state = 'open' ORDER BY id`);
}

/** Closes a request. It gives false if that was done before, so the first answer wins. */
export function closeAsk(
  store: Store,
  id: number,
  { state, answer }: { state: AskState; answer?: string },
): boolean {
  return store.run(
    `UPDATE asks SET state = ?1, answer = ?2, closed_at = ?3, untold = (?1 = 'answered')
     WHERE id = ?4 AND state = 'open'`,
    ...[state, answer, Date.now(), id],
  ) > 0;
}

export function markNotWaiting(store: Store, id: number): void {
  store.run("UPDATE asks SET waits_until = NULL WHERE id = ?", id);
}

/** Withdraws the approvals of a turn that has ended. Its questions stay open. */
export function endAsksOfTurn(store: Store, turnId: number): void {
  store.run(
    `UPDATE asks INDEXED BY asks_open SET waits_until = NULL,
       state = iif(kind = 'approval', 'withdrawn', state),
       closed_at = iif(kind = 'approval', ?, NULL)
     WHERE state = 'open' AND turn_id = ?`,
    ...[Date.now(), turnId],
  );
}

/** A member's answered questions whose answer it hasn't been given, oldest first. */
export function untoldAnswers(store: Store, memberId: number): AskRow[] {
  return store.all(`${SELECT} WHERE untold AND member_id = ? ORDER BY id`, memberId);
}

export function markAnswerTold(store: Store, id: number): void {
  store.run("UPDATE asks SET untold = 0 WHERE id = ?", id);
}

/** Closes a session's open questions, when no turn will follow that could be told the answers. */
export function withdrawQuestions(store: Store, memberId: number): void {
  for (const ask of openAskRows(store)) {
    if (ask.memberId === memberId && ask.kind === "question") {
      closeAsk(store, ask.id, { state: "withdrawn" });
    }
  }
}
