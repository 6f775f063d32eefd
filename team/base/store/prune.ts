/**
 * Which old rows nothing depends on, and how each kind is removed. They are chosen by reading alone,
 * which holds nobody up, and stay removable: whatever is written later refers to newer rows.
 */
import { localDay } from "../../time.ts";
import type { Store } from "./store.ts";
import { ENDED_STATES } from "./tasks.ts";

/** The ids of the rows to remove. A kind comes before those that its rows refer to. */
export interface OldRows {
  flows: number[];
  messages: number[];
  turns: number[];
  sideSessions: number[];
  inboxMessages: number[];
  budgets: number[];
  sessions: number[];
  waits: number[];
  checks: number[];
}

/** What only the world outside the store can tell. */
export interface Outside {
  exists(path: string): boolean;
  isAlive(owner: string): boolean;
}

const IDS = "(SELECT value FROM json_each(?1))";
const MORE_IDS = "(SELECT value FROM json_each(?2))";
/** A new call holds its budget in memory, before any message names it. */
const YOUNG_BUDGET_MS = 24 * 60 * 60 * 1000;
const READ_BY_ALL = `NOT EXISTS (SELECT 1 FROM inbox_readers CROSS JOIN inbox_unread
  WHERE inbox_readers.inbox_id = inbox_messages.inbox_id AND reader_id = inbox_readers.id
    AND inbox_unread.seq = inbox_messages.seq)`;
/** Someone who has just joined has the earlier broadcasts to read, so this is checked twice. */
const STILL_READ = `(SELECT seq FROM inbox_messages WHERE seq IN ${IDS} AND ${READ_BY_ALL})`;

/** Any other task may yet be run, retried or revised, in its own session. */
const LANDED_TASKS = "SELECT id FROM tasks WHERE state = 'landed' AND taken";

const REMOVALS: Record<keyof OldRows, readonly string[]> = {
  flows: [
    `DELETE FROM flow_steps WHERE run_id IN ${IDS}`,
    `DELETE FROM flow_runs WHERE id IN ${IDS}`,
  ],
  messages: [
    `DELETE FROM deliveries WHERE message_id IN ${IDS}`,
    `DELETE FROM messages WHERE id IN ${IDS}`,
  ],
  turns: [
    `UPDATE members SET pruned_until = max(coalesce(pruned_until, 0), gone.until)
     FROM (SELECT member_id, max(ended_at) AS until FROM turns WHERE id IN ${IDS} GROUP BY 1) AS gone
     WHERE members.id = gone.member_id`,
    `DELETE FROM events WHERE turn_id IN ${IDS}`,
    `DELETE FROM meters WHERE turn_id IN ${IDS}`,
    `DELETE FROM drafts WHERE turn_id IN ${IDS}`,
    `DELETE FROM rounds WHERE turn_id IN ${IDS} AND task_id IS NULL`,
    `DELETE FROM asks WHERE turn_id IN ${IDS} AND state != 'open' AND NOT untold`,
    `DELETE FROM steering WHERE turn_id IN ${IDS} AND state != 'accepted'`,
    `DELETE FROM turns WHERE id IN ${IDS}`,
  ],
  sideSessions: [
    // The row stays, since the task names it. Without its session, that session's row can go.
    `UPDATE members SET session_id = NULL WHERE id IN ${IDS} AND task_id IN (${LANDED_TASKS})`,
  ],
  inboxMessages: [
    `UPDATE inboxes SET messages = messages - gone.n
     FROM (SELECT inbox_id, count(*) AS n FROM inbox_messages WHERE seq IN ${STILL_READ}
       GROUP BY 1) AS gone
     WHERE inboxes.id = gone.inbox_id`,
    `DELETE FROM inbox_reads WHERE seq IN ${STILL_READ}`,
    `DELETE FROM inbox_messages WHERE seq IN ${STILL_READ}`,
  ],
  budgets: [`DELETE FROM budgets WHERE id IN ${IDS}`],
  sessions: [
    `DELETE FROM sessions WHERE rowid IN ${IDS}
     AND NOT EXISTS (SELECT 1 FROM members WHERE session_id = sessions.id)`,
  ],
  waits: [`DELETE FROM waits WHERE id IN ${IDS}`],
  checks: [`DELETE FROM checks WHERE id IN ${IDS}`],
};

export function oldRows(store: Store, before: number, outside: Outside): OldRows {
  const flows = oldFlows(store, before).filter(({ folder }) => !outside.exists(folder)).map(idOf);
  const messages = [
    ...oldMessages(store, before),
    ...oldWaitingCalls(store, before, outside),
  ];
  const teams = store.all<{ team: string }>("SELECT DISTINCT team FROM members")
    .map(({ team }) => team).filter(outside.exists);
  const turns = oldTurns(store, before, { messages, teams });
  const inboxMessages = store.all<Row>(
    `SELECT seq AS id FROM inbox_messages WHERE sent_at < ? AND ${READ_BY_ALL}`,
    before,
  ).map(idOf);
  const budgets = oldBudgets(store, before, { messages, flows });
  const sessions = store.all<Row>(
    `SELECT rowid AS id FROM sessions WHERE sessions.id NOT IN (
       SELECT session_id FROM members WHERE session_id IS NOT NULL
       UNION SELECT session_id FROM turns WHERE session_id IS NOT NULL AND id NOT IN ${IDS})`,
    JSON.stringify(turns),
  ).map(idOf);
  const waits = store.all<Row & { owner: string }>(
    "SELECT id, owner FROM waits WHERE since < ?",
    before,
  ).filter(({ owner }) => !outside.isAlive(owner)).map(idOf);
  const sideSessions = store.all<Row>(
    `SELECT id FROM members WHERE session_id IS NOT NULL
       AND task_id IN (${LANDED_TASKS} AND ended_at < ?)`,
    before,
  ).map(idOf);
  const checks = store.all<Row>(
    `SELECT id FROM checks WHERE ended_at < ?
       AND (task_id IS NULL OR task_id IN (SELECT id FROM tasks WHERE state IN (${ENDED_STATES})))`,
    before,
  ).map(idOf);
  return { flows, messages, turns, sideSessions, inboxMessages, budgets, sessions, waits, checks };
}

/** Removes some rows of a kind with all that is theirs, and gives how many. Use a transaction. */
export function removeRows(store: Store, kind: keyof OldRows, ids: readonly number[]): number {
  return REMOVALS[kind].map((sql) => store.run(sql, JSON.stringify(ids))).at(-1) ?? 0;
}

/** Forgets what was spent on the days before that of a past moment, which no cap counts. */
export function removeDailySpend(store: Store, before: number): void {
  // In another time zone, today may be the day before.
  store.run("DELETE FROM daily_spend WHERE day < date(?, '-1 day')", localDay(before));
}

/** Gives some of the file's free pages back to the disk. Gives false once there are none to give. */
export function releasePages(store: Store, pages: number): boolean {
  const before = storeBytes(store);
  store.all(`PRAGMA incremental_vacuum(${pages})`);
  return storeBytes(store) < before;
}

/** Moves the log into the file, which only then shrinks. It gives up rather than hold others up. */
export function foldLog(store: Store): void {
  const [{ timeout }] = store.all<{ timeout: number }>("PRAGMA busy_timeout");
  store.all("PRAGMA busy_timeout = 100");
  store.all("PRAGMA wal_checkpoint(TRUNCATE)");
  store.all(`PRAGMA busy_timeout = ${timeout}`);
}

export function storeBytes(store: Store): number {
  const sql = "SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size";
  return store.all<{ bytes: number }>(sql)[0].bytes;
}

interface Row {
  id: number;
}

function idOf({ id }: Row): number {
  return id;
}

/** The runs whose every op is done. */
function oldFlows(store: Store, before: number): (Row & { folder: string })[] {
  return store.all(
    `SELECT id, folder FROM flow_runs AS run WHERE started_at < ?1 AND plan_json IS NOT NULL
       AND NOT EXISTS (SELECT 1 FROM flow_steps WHERE run_id = run.id
         AND (state != 'done' OR turn_id IS NOT NULL OR ended_at >= ?1))
       AND NOT EXISTS (SELECT 1 FROM json_each(plan_json, '$.ops')
         WHERE value ->> 'id' NOT IN (SELECT id FROM flow_steps WHERE run_id = run.id))`,
    before,
  );
}

/** Those that are settled, whose sender has heard so, and that no reply in a lane answers. */
function oldMessages(store: Store, before: number): number[] {
  const pending = "in_lane AND state IN ('queued', 'in_flight', 'failed')";
  return store.all<Row>(
    `SELECT id FROM messages WHERE settled_at < ? AND state != 'in_flight' AND NOT owed
       AND NOT (${pending})
       AND id NOT IN (SELECT reply_to FROM messages WHERE ${pending} AND reply_to IS NOT NULL)`,
    before,
  ).map(idOf);
}

/** An operator's messages whose process died before they had a turn, so that none settles them. */
function oldWaitingCalls(store: Store, before: number, outside: Outside): number[] {
  const waiting = (): (Row & { owner: string })[] =>
    store.all(
      `SELECT id, owner FROM messages
       WHERE state = 'in_flight' AND sender_id IS NULL AND turn_id IS NULL AND created_at < ?`,
      before,
    );
  // Read again, since an owner may have delivered its message and exited meanwhile.
  const dead = waiting().map(({ owner }) => owner).filter((owner) => !outside.isAlive(owner));
  return waiting().filter(({ owner }) => dead.includes(owner)).map(idOf);
}

/**
 * Those that have ended, but for the deliveries of messages that stay, each member's latest, which
 * is its state, and what a flow has yet to count: a turn that it started, with its calls and reviews.
 * An unfinished task sums up its turns again after each round, and an open question names its turn.
 */
function oldTurns(
  store: Store,
  before: number,
  { messages, teams }: { messages: number[]; teams: string[] },
): number[] {
  return store.all<Row>(
    `WITH RECURSIVE uncounted (id) AS (SELECT turn_id FROM flow_steps WHERE turn_id IS NOT NULL
       UNION SELECT turns.id FROM uncounted JOIN turns
         ON turns.id > uncounted.id AND uncounted.id IN (parent_id, follows_id))
     SELECT id FROM turns WHERE state != 'running' AND ended_at < ?3
       AND (task_id IS NULL OR task_id IN (SELECT id FROM tasks WHERE state IN (${ENDED_STATES})))
     EXCEPT SELECT turn_id FROM asks WHERE state = 'open' OR untold
     EXCEPT SELECT turn_id FROM deliveries WHERE message_id NOT IN ${IDS}
     EXCEPT SELECT id FROM uncounted
     EXCEPT SELECT (SELECT id FROM turns WHERE member_id = members.id AND prompt IS NOT NULL
         ORDER BY started_at DESC, id DESC LIMIT 1)
       FROM members WHERE listed AND team IN ${MORE_IDS}`,
    ...[JSON.stringify(messages), JSON.stringify(teams), before],
  ).map(idOf);
}

/** A budget that is gone would limit nothing, so each message, flow and task run keeps its own. */
function oldBudgets(
  store: Store,
  before: number,
  { messages, flows }: { messages: number[]; flows: number[] },
): number[] {
  return store.all<Row>(
    `SELECT id FROM budgets WHERE created_at < ?3
     EXCEPT SELECT value FROM messages, json_each(budgets) WHERE messages.id NOT IN ${IDS}
     EXCEPT SELECT value FROM flow_runs, json_each(settings_json, '$.budgetId')
       WHERE flow_runs.id NOT IN ${MORE_IDS}
     EXCEPT SELECT budget_id FROM task_runs WHERE cut_off`,
    ...[JSON.stringify(messages), JSON.stringify(flows)],
    Math.min(before, Date.now() - YOUNG_BUDGET_MS),
  ).map(idOf);
}
