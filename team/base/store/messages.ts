import type { ErrorKind, LmctlError } from "../../error.ts";
import { messageInHand } from "./message_causes.ts";
import type { Store } from "./store.ts";

export type MessageState = "queued" | "in_flight" | "delivered" | "failed" | "cancelled" | "acked";

/** One message to a member: sent directly, or kept `inLane` until its receiver is free. */
export interface MessageRow {
  id: number;
  senderId: number | null;
  receiverId: number;
  inLane: number;
  state: MessageState;
  /** The message that this one answers. */
  replyTo: number | null;
  /** The message that its sender was acting on. */
  causedBy: number | null;
  hops: number;
  /** The ids of the budgets that it runs under, as JSON. */
  budgets: string;
  attempts: number;
  /** When the relay may try again. */
  notBefore: number | null;
  /** The process that has it in flight. */
  owner: string | null;
  /** Its latest delivery. */
  turnId: number | null;
  errorKind: ErrorKind | null;
  errorMessage: string | null;
  /** Whether its interruption was a person's wish. */
  stopped: number;
  createdAt: number;
  settledAt: number | null;
  /** The start of its text. */
  preview: string;
  /** The length of its whole text. */
  bytes: number;
}

/** A message in a lane, which always has a sender. */
export type LaneMessage = MessageRow & { senderId: number };

export interface NewMessage {
  senderId?: number;
  receiverId: number;
  text: string;
  hops: number;
  budgets: readonly number[];
  replyTo?: number;
  /** The process that sends it directly. With none, it is queued in its lane. */
  owner?: string;
}

/** How a message left flight, or its lane. `owed` means that its sender has yet to hear. */
export interface Settlement {
  state: MessageState;
  attempts?: number;
  notBefore?: number;
  owed?: boolean;
  error?: LmctlError;
}

const SELECT = `SELECT id, sender_id AS senderId, receiver_id AS receiverId, in_lane AS inLane,
  state, reply_to AS replyTo, hops, budgets, attempts, not_before AS notBefore, owner,
  turn_id AS turnId, error_kind AS errorKind, error_message AS errorMessage, stopped,
  created_at AS createdAt, settled_at AS settledAt, caused_by AS causedBy,
  substr(text, 1, 200) AS preview, octet_length(text) AS bytes FROM messages`;
const PENDING = `${SELECT} INDEXED BY messages_pending
  WHERE in_lane AND state IN ('queued', 'in_flight', 'failed')`;
const QUEUED = `${SELECT} INDEXED BY messages_queued WHERE state = 'queued'`;
/** More outcomes than this would crowd a prompt, so the rest wait for the next turn. */
const MOST_OUTCOMES = 20;

export function addMessage(store: Store, message: NewMessage): MessageRow {
  const { senderId, receiverId, text, hops, budgets, replyTo, owner } = message;
  const id = store.insert(
    `INSERT INTO messages (sender_id, receiver_id, in_lane, state, reply_to, hops, budgets, owner,
       created_at, text, caused_by) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    ...[senderId, receiverId, !owner, owner ? "in_flight" : "queued", replyTo, hops],
    ...[JSON.stringify(budgets), owner, Date.now(), text],
    senderId === undefined ? null : messageInHand(store, senderId),
  );
  return store.all<MessageRow>(`${SELECT} WHERE id = ?`, id)[0];
}

export function messageById(store: Store, id: number): MessageRow | undefined {
  return store.get(`${SELECT} WHERE id = ?`, id);
}

export function messageText(store: Store, id: number): string {
  return store.get<{ text: string }>("SELECT text FROM messages WHERE id = ?", id)?.text ?? "";
}

/** The queued, in-flight and parked messages of all lanes, oldest first. */
export function pendingMessages(store: Store): MessageRow[] {
  return store.all(`${PENDING} ORDER BY id`);
}

/** The queued messages of one lane, oldest first. */
export function queuedInLane(store: Store, senderId: number, receiverId: number): MessageRow[] {
  const sql = `${QUEUED} AND receiver_id = ? AND sender_id = ? ORDER BY id`;
  return store.all(sql, receiverId, senderId);
}

export function firstInLane(
  store: Store,
  senderId: number,
  receiverId: number,
): LaneMessage | undefined {
  const sql = `${QUEUED} AND receiver_id = ? AND sender_id = ? ORDER BY id LIMIT 1`;
  return store.get(sql, receiverId, senderId);
}

/** The first queued message of each lane. It jumps from lane to lane, and reads no other. */
export function firstQueuedOfLanes(store: Store): LaneMessage[] {
  const after = (receiverId: number, senderId: number): LaneMessage | undefined =>
    store.get<LaneMessage>(
      `${QUEUED} AND receiver_id = ? AND sender_id > ? ORDER BY sender_id, id LIMIT 1`,
      ...[receiverId, senderId],
    ) ?? store.get(
      `${QUEUED} AND receiver_id > ? ORDER BY receiver_id, sender_id, id LIMIT 1`,
      receiverId,
    );
  const firsts: LaneMessage[] = [];
  for (let next = after(0, 0); next; next = after(next.receiverId, next.senderId)) {
    firsts.push(next);
  }
  return firsts;
}

/** The first message from a lane that a turn has in flight. */
export function firstInFlight(store: Store, turnId: number): LaneMessage | undefined {
  return store.get(
    `${SELECT} WHERE turn_id = ? AND state = 'in_flight' AND in_lane ORDER BY id LIMIT 1`,
    turnId,
  );
}

/** The latest messages that meet all the conditions that are given, latest first. */
export function sentMessages(
  store: Store,
  among: {
    senderId?: number;
    receiverId?: number;
    state?: MessageState;
    since?: number;
    limit?: number;
  },
): MessageRow[] {
  const { senderId, receiverId, state, since = 0, limit = -1 } = among;
  // SQLite uses the index of senders only for a plain condition.
  return store.all(
    `${SELECT} WHERE ${senderId === undefined ? "?1 IS NULL" : "sender_id = ?1"}
       AND (?2 IS NULL OR receiver_id = ?2) AND (?3 IS NULL OR state = ?3) AND created_at >= ?4
     ORDER BY id DESC LIMIT ?5`,
    ...[senderId, receiverId, state, since, limit],
  );
}

/** The latest message that a process sent for an operator. */
export function latestOfOwner(store: Store, owner: string): MessageRow | undefined {
  return store.get(
    `${SELECT} WHERE sender_id IS NULL AND owner = ? ORDER BY id DESC LIMIT 1`,
    owner,
  );
}

export function messagesInFlight(store: Store, turnId: number): MessageRow[] {
  return store.all(`${SELECT} WHERE turn_id = ? AND state = 'in_flight' ORDER BY id`, turnId);
}

/** The direct messages that have no outcome yet: one member's, or everyone's. */
export function callsInFlight(store: Store, senderId?: number): MessageRow[] {
  return store.all(
    `${SELECT} INDEXED BY messages_in_flight
     WHERE state = 'in_flight' AND (?1 IS NULL OR sender_id = ?1) AND NOT in_lane`,
    senderId,
  );
}

/** The direct messages that failed without their sender hearing of it. */
export function uncollectedFailures(store: Store): MessageRow[] {
  return store.all(
    `${SELECT} INDEXED BY messages_owed WHERE owed AND NOT in_lane AND state = 'failed'
       AND (sender_id IS NULL OR turn_id IS NULL)`,
  );
}

/** Makes a direct message that has failed wait for a turn again, in another process. */
export function takeOverCall(store: Store, id: number, owner: string): void {
  store.run(
    `UPDATE messages SET state = 'in_flight', owner = ?, owed = 0, settled_at = NULL,
       error_kind = NULL, error_message = NULL, stopped = 0 WHERE id = ?`,
    ...[owner, id],
  );
}

/** The first messages whose outcome their sender hasn't seen. */
export function uncollectedOutcomes(store: Store, senderId: number): MessageRow[] {
  const sql = `${SELECT} INDEXED BY messages_owed WHERE owed AND sender_id = ? ORDER BY id`;
  return store.all(`${sql} LIMIT ${MOST_OUTCOMES}`, senderId);
}

export function markCollected(store: Store, id: number): void {
  store.run("UPDATE messages SET owed = 0 WHERE id = ? AND owed", id);
}

/** Puts a message in flight with a turn. A later round of the same work is no `newAttempt`. */
export function markInFlight(
  store: Store,
  id: number,
  turn: { id: number; owner: string; newAttempt: boolean },
): void {
  store.run(
    `UPDATE messages SET state = 'in_flight', turn_id = ?, owner = ?, attempts = attempts + ?
     WHERE id = ?`,
    ...[turn.id, turn.owner, turn.newAttempt, id],
  );
  store.run("INSERT INTO deliveries VALUES (?, ?)", id, turn.id);
}

/** Notes that a session holds the messages that a turn has in flight. */
export function markKeptInSession(store: Store, turnId: number, sessionId: string): void {
  store.run(
    `UPDATE messages SET heard_in = json_insert(heard_in, '$[#]', ?2)
     WHERE turn_id = ?1 AND state = 'in_flight' AND ?2 NOT IN (SELECT value FROM json_each(heard_in))`,
    ...[turnId, sessionId],
  );
}

export function sessionHasMessage(store: Store, id: number, sessionId: string): boolean {
  const sql = "SELECT 1 FROM messages, json_each(heard_in) WHERE messages.id = ? AND value = ?";
  return store.get(sql, id, sessionId) !== undefined;
}

/** Whether a session holds a message that a turn was given, wherever that message went since. */
export function sessionKeptTurn(store: Store, turnId: number, sessionId: string): boolean {
  const sql =
    `SELECT 1 FROM deliveries JOIN messages ON messages.id = message_id, json_each(heard_in)
    WHERE deliveries.turn_id = ? AND value = ?`;
  return store.get(sql, turnId, sessionId) !== undefined;
}

/** The messages that a turn was given. */
export function messagesOfTurn(store: Store, turnId: number): number[] {
  const sql = "SELECT id FROM messages WHERE turn_id = ? ORDER BY id";
  return store.all<{ id: number }>(sql, turnId).map(({ id }) => id);
}

/** Hands the messages that one turn has in flight to another turn of the same work. */
export function carryMessages(store: Store, from: number, to: number): void {
  store.run("UPDATE messages SET turn_id = ? WHERE turn_id = ? AND state = 'in_flight'", to, from);
}

export function settleMessage(store: Store, id: number, settlement: Settlement): void {
  const { state, attempts, notBefore, owed, error } = settlement;
  store.run(
    `UPDATE messages SET state = ?, attempts = coalesce(?, attempts), not_before = ?, owed = ?,
       error_kind = ?, error_message = ?, stopped = ?, settled_at = ? WHERE id = ?`,
    ...[state, attempts, notBefore, owed ?? false, error?.kind, error?.explanation],
    ...[error?.stopped ?? false, state === "queued" ? null : Date.now(), id],
  );
}

/** The turns that tried to deliver a message, oldest first. */
export function deliveriesOf(store: Store, id: number): number[] {
  const sql = "SELECT turn_id AS turnId FROM deliveries WHERE message_id = ? ORDER BY turn_id";
  return store.all<{ turnId: number }>(sql, id).map((row) => row.turnId);
}

/** The budgets that a message runs under. */
export function budgetsOf(message: MessageRow): number[] {
  return JSON.parse(message.budgets);
}

export function setBudgets(store: Store, id: number, budgets: readonly number[]): void {
  store.run("UPDATE messages SET budgets = ? WHERE id = ?", JSON.stringify(budgets), id);
}

/** A message's id as it is shown. */
export function messageName(id: number): string {
  return `msg_${id}`;
}

/** What a chat was sent with besides its text and its caps, as JSON. */
export function messageOptionsJson(store: Store, id: number): string | undefined {
  const sql = "SELECT options_json AS json FROM messages WHERE id = ?";
  return store.get<{ json: string | null }>(sql, id)?.json ?? undefined;
}

export function saveMessageOptionsJson(store: Store, id: number, json: string): void {
  store.run("UPDATE messages SET options_json = ? WHERE id = ?", json, id);
}
