/** The rounds of checked work, and the work that was cut off before it had passed. */
import type { ErrorKind, LmctlError } from "../../error.ts";
import { Store } from "./store.ts";
import { ENDED_STATES } from "./tasks.ts";

export interface CheckResult {
  command: string;
  exitCode: number;
  /** The end of what it printed. */
  output: string;
}

export interface ReviewResult {
  reviewer: string;
  /** Null if the reviewer gave none, though it was asked twice. */
  verdict: "approve" | "reject" | null;
  text: string;
}

/** How one try at some work was judged. Of several checks or reviews, it has the last that ran. */
export interface Round {
  number: number;
  /** A task's candidate. */
  commit?: string;
  check?: CheckResult;
  /** How the check failed with the tests as they were before, if the work changed what it demands. */
  oldTests?: CheckResult;
  /** What the guards for secrets and size have told the author of. */
  findings?: string[];
  /** The files in which it conflicted with other work. */
  conflicts?: string[];
  /** The approval that it waits for. Such a round is judged again, and then stored anew. */
  waitsFor?: string;
  review?: ReviewResult;
  /** Whether the reply is JSON that met a schema. */
  metSchema?: boolean;
  /** Why it didn't pass. */
  failure?: { kind: ErrorKind; message: string };
}

export function addRound(
  store: Store,
  round: Round,
  of: { turnId?: number; memberId: number },
): void {
  store.run(
    `DELETE FROM rounds WHERE task_id = (SELECT task_id FROM members WHERE id = ?)
       AND json ->> 'waitsFor' IS NOT NULL`,
    of.memberId,
  );
  store.run(
    `INSERT INTO rounds (turn_id, task_id, ended_at, json)
     SELECT ?, task_id, ?, ? FROM members WHERE id = ?`,
    ...[of.turnId, Date.now(), JSON.stringify(round), of.memberId],
  );
}

/** The rounds of a task, or the one round of a turn, oldest first. */
export function roundsOf(store: Store, of: "task" | "turn", id: number): Round[] {
  return store.all<{ json: string }>(`SELECT json FROM rounds WHERE ${of}_id = ? ORDER BY id`, id)
    .map(({ json }) => JSON.parse(json));
}

/** Some work of a member's, by the name that its caller knows it by. */
export type WorkKey = readonly [memberId: number, name: string];

/** The files as they were before some work that never passed, if there is such work. */
export function uncheckedWork(store: Store, key: WorkKey): { baseTree: string | null } | undefined {
  const sql = "SELECT base_tree AS baseTree FROM unchecked_work WHERE member_id = ? AND name = ?";
  return store.get(sql, ...key);
}

export function saveUncheckedWork(store: Store, key: WorkKey, baseTree?: string): void {
  store.run("REPLACE INTO unchecked_work VALUES (?, ?, ?, ?)", ...key, baseTree, Date.now());
}

export function forgetUncheckedWork(store: Store, key: WorkKey): void {
  store.run("DELETE FROM unchecked_work WHERE member_id = ? AND name = ?", ...key);
}

/** Notes that a turn's work has passed, with the reply as its caller gets it. */
export function markPassed(store: Store, turnId: number, reply: string | undefined): void {
  store.run("UPDATE turns SET unchecked = 0, reply = ? WHERE id = ?", reply, turnId);
}

/** Notes why the work of a turn that succeeded never passed, unless a check or a review tells that. */
export function markNotPassed(store: Store, turnId: number, error: LmctlError): void {
  store.run(
    `UPDATE turns SET error_kind = ?, error_message = ?, reset_at = ?, stopped = ?
     WHERE id = ? AND unchecked AND NOT EXISTS (SELECT 1 FROM turns AS step
       WHERE step.id > turns.id AND step.follows_id = turns.id AND step.state = 'error')`,
    ...[error.kind, error.explanation, error.resetAt, error.stopped, turnId],
  );
}

/** Forgets work that was cut off before a moment, unless its member or its task is still at it. */
export function removeUncheckedWork(store: Store, before: number): void {
  store.run(
    `DELETE FROM unchecked_work WHERE since < ?
       AND member_id NOT IN (SELECT member_id FROM turns WHERE state = 'running')
       AND member_id NOT IN (SELECT members.id FROM members JOIN tasks ON tasks.id = task_id
         WHERE tasks.state NOT IN (${ENDED_STATES}))`,
    before,
  );
}
