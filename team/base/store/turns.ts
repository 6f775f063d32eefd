import type { FailureCause, Usage } from "../../../providers/contract.ts";
import type { ErrorKind, LmctlError } from "../../error.ts";
import { TURN_KINDS, type TurnKind, type TurnTraits } from "../../turn_kinds.ts";
import { endAsksOfTurn } from "./asks.ts";
import { saveDraft } from "./events.ts";
import type { MessageRow } from "./messages.ts";
import type { Store } from "./store.ts";

export type { TurnKind };

/** The SQL condition for turns of the kinds that have a trait. */
export function hasTrait(trait: keyof TurnTraits): string {
  const kinds = Object.entries(TURN_KINDS).filter(([, traits]) => traits[trait]);
  return `kind IN (${kinds.map(([kind]) => `'${kind}'`).join(", ")})`;
}

/** The SQL condition for turns that a provider ran for lmctl, and that so have a cost. */
export const IS_PAID: string = `${hasTrait("paid")} AND prompt IS NOT NULL`;

/** A turn, without its texts. One that is `running` is only live while its owner is. */
export interface TurnRow {
  id: number;
  memberId: number;
  senderId: number | null;
  /** The turn that made the call. */
  parentId: number | null;
  /** Whether that turn is still waiting for the reply. */
  awaited: number;
  kind: TurnKind;
  state: "running" | "ok" | "error";
  provider: string;
  sessionId: string | null;
  owner: string;
  pid: number;
  /** The mark of its processes, which is an earlier turn's if it borrowed a warm one. */
  providerMark: string | null;
  providerPid: number | null;
  providerStartedAt: number | null;
  stopRequested: number;
  startedAt: number;
  endedAt: number | null;
  model: string | null;
  inputTokens: number | null;
  outputTokens: number | null;
  cacheReadTokens: number | null;
  cacheWriteTokens: number | null;
  costUsd: number | null;
  costEstimated: number;
  errorKind: ErrorKind | null;
  errorMessage: string | null;
  /** Whether its interruption was a person's wish. */
  stopped: number;
  errorCause: FailureCause | null;
  resetAt: number | null;
  /** Who ran it in the member's place, as `fallback=` names them. */
  standIn: string | null;
  /** Whether its work has yet to pass its checks. */
  unchecked: number;
  /** The task that it works for, however indirectly. */
  taskId: number | null;
}

/** A turn's usage, and whether its cost is lmctl's estimate. */
export interface TurnUsage extends Usage {
  costEstimated?: boolean;
}

export const TURN_COLUMNS = `id, member_id AS memberId, sender_id AS senderId,
  parent_id AS parentId, awaited, kind, state, provider, session_id AS sessionId, owner, pid,
  provider_mark AS providerMark, provider_pid AS providerPid,
  provider_started_at AS providerStartedAt,
  stop_requested AS stopRequested, started_at AS startedAt, ended_at AS endedAt, model,
  input_tokens AS inputTokens, output_tokens AS outputTokens, cache_read_tokens AS cacheReadTokens,
  cache_write_tokens AS cacheWriteTokens, cost_usd AS costUsd, cost_estimated AS costEstimated,
  error_kind AS errorKind, error_message AS errorMessage, reset_at AS resetAt, unchecked,
  task_id AS taskId, error_cause AS errorCause, stand_in AS standIn, stopped`;

type NewTurn =
  & Pick<TurnRow, "memberId" | "kind" | "provider" | "owner">
  & { senderId?: number; parentId?: number; sessionId?: string };

export function addTurn(store: Store, turn: NewTurn): number {
  return store.insert(
    `INSERT INTO turns (member_id, sender_id, parent_id, kind, provider, session_id, owner, pid,
       started_at, task_id)
     VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, coalesce(
       (SELECT task_id FROM members WHERE id = ?1), (SELECT task_id FROM turns WHERE id = ?3)))`,
    ...[turn.memberId, turn.senderId, turn.parentId, turn.kind, turn.provider, turn.sessionId],
    ...[turn.owner, Deno.pid, Date.now()],
  );
}

/**
 * Adds the next turn of a member that stays held. It takes over a request to stop. A check or a
 * review `follows` the turn whose work it judges, and counts towards that turn's cost.
 */
export function addNextTurn(store: Store, id: number, kind: TurnKind): number {
  return store.insert(
    `INSERT INTO turns (member_id, sender_id, parent_id, awaited, kind, provider, session_id, owner,
       pid, stop_requested, task_id, started_at, follows_id)
     SELECT member_id, sender_id, parent_id, awaited, ?2, provider, session_id, owner, pid,
       stop_requested, task_id, ?3, iif(?4, coalesce(follows_id, id), NULL)
     FROM turns WHERE id = ?1`,
    ...[id, kind, Date.now(), TURN_KINDS[kind].judging],
  );
}

/** Notes whose session a turn runs in: a stand-in's, or with no name the member's own. */
export function setTurnSession(
  store: Store,
  id: number,
  { provider, sessionId, standIn }: { provider: string; sessionId?: string; standIn?: string },
): void {
  const sql = "UPDATE turns SET provider = ?, session_id = ?, stand_in = ? WHERE id = ?";
  store.run(sql, provider, sessionId, standIn, id);
}

export function setUnchecked(store: Store, id: number, unchecked: boolean): void {
  store.run("UPDATE turns SET unchecked = ? WHERE id = ?", unchecked, id);
}

/** Forgets a turn that took its member but never began. */
export function dropTurn(store: Store, id: number): void {
  store.run("DELETE FROM turns WHERE id = ? AND state = 'running' AND prompt IS NULL", id);
}

export function turnById(store: Store, id: number): TurnRow | undefined {
  return store.get(`SELECT ${TURN_COLUMNS} FROM turns WHERE id = ?`, id);
}

/** The turn that a direct message was sent from, if it was sent from one. */
export function turnThatSent(store: Store, message: MessageRow): TurnRow | undefined {
  return store.get(
    `SELECT ${TURN_COLUMNS} FROM turns WHERE member_id = ? AND owner = ? AND started_at <= ?
     ORDER BY started_at DESC LIMIT 1`,
    ...[message.senderId, message.owner, message.createdAt],
  );
}

/** The start of what a turn was sent, and its whole reply. */
export function turnTexts(store: Store, id: number): { prompt: string; reply: string | null } {
  const sql = "SELECT coalesce(prompt, '') AS prompt, reply FROM turns WHERE id = ?";
  return store.get(sql, id) ?? { prompt: "", reply: null };
}

/** The turns that haven't ended, oldest first, those of dead processes included. */
export function runningTurns(store: Store): TurnRow[] {
  return store.all(`SELECT ${TURN_COLUMNS} FROM turns WHERE state = 'running' ORDER BY id`);
}

/** A member's latest turns, latest first. */
export function recentTurns(store: Store, memberId: number, limit: number): TurnRow[] {
  return store.all(
    `SELECT ${TURN_COLUMNS} FROM turns WHERE member_id = ?
     ORDER BY started_at DESC, id DESC LIMIT ?`,
    ...[memberId, limit],
  );
}

/** How many messages of work a member was given since a moment, in time that doesn't grow. */
export function messagesSince(store: Store, memberId: number, since: number): number {
  return store.get<{ n: number }>(
    `SELECT messages - messages_before AS n FROM turns JOIN members ON members.id = member_id
     WHERE member_id = ? AND started_at >= ? AND messages_before IS NOT NULL
     ORDER BY started_at LIMIT 1`,
    ...[memberId, since],
  )?.n ?? 0;
}

/** Marks a turn as begun. `messages` counts those that bring work, which a briefing doesn't. */
export function beginTurn(
  store: Store,
  id: number,
  sent: { prompt: string; messages: number },
): void {
  store.run(
    `UPDATE turns SET prompt = ?,
       messages_before = (SELECT messages FROM members WHERE members.id = member_id) WHERE id = ?`,
    ...[sent.prompt, id],
  );
  store.run(
    "UPDATE members SET messages = messages + ? WHERE id = (SELECT member_id FROM turns WHERE id = ?)",
    ...[sent.messages, id],
  );
}

export function recordProviderProcess(store: Store, id: number, pid: number): void {
  const sql = "UPDATE turns SET provider_pid = ?, provider_started_at = ? WHERE id = ?";
  store.run(sql, pid, Date.now(), id);
}

/** The same for a process that may have been started by an earlier turn. */
export function recordBorrowedProcess(
  store: Store,
  id: number,
  { mark, pid, startedAt }: { mark: string; pid?: number; startedAt?: number },
): void {
  store.run(
    "UPDATE turns SET provider_mark = ?, provider_pid = ?, provider_started_at = ? WHERE id = ?",
    ...[mark, pid, startedAt, id],
  );
}

export function recordUsage(store: Store, id: number, usage: TurnUsage & { model?: string }): void {
  store.run(
    `UPDATE turns SET model = ?, input_tokens = ?, output_tokens = ?, cache_read_tokens = ?,
       cache_write_tokens = ?, cost_usd = ?, cost_estimated = ? WHERE id = ?`,
    ...[usage.model, usage.inputTokens, usage.outputTokens, usage.cacheReadTokens],
    ...[usage.cacheWriteTokens, usage.costUsd, usage.costEstimated ?? false, id],
  );
}

export function markUnawaited(store: Store, id: number): void {
  store.run("UPDATE turns SET awaited = 0 WHERE id = ? AND state = 'running'", id);
}

export function requestStop(store: Store, id: number): void {
  store.run("UPDATE turns SET stop_requested = 1 WHERE id = ?", id);
}

export function endTurn(
  store: Store,
  id: number,
  end: { reply?: string; error?: LmctlError; sessionId?: string; endedAt?: number },
): void {
  const { reply, error, sessionId, endedAt = Date.now() } = end;
  store.run(
    `UPDATE turns SET state = ?, ended_at = ?, session_id = coalesce(?, session_id), reply = ?,
       error_kind = ?, error_message = ?, reset_at = ?, error_cause = ?, stopped = ?
     WHERE id = ?`,
    ...[error ? "error" : "ok", endedAt, sessionId, reply],
    ...[error?.kind, error?.explanation, error?.resetAt, error?.cause],
    ...[error?.stopped ?? false, id],
  );
  endAsksOfTurn(store, id);
  saveDraft(store, id, "");
}
