import type { Store } from "./store.ts";

/** A call that waits for a member. It only counts while its owner is alive. */
export interface WaitRow {
  id: number;
  memberId: number;
  senderId: number | null;
  /** The turn that is held up by the wait. */
  waiterTurnId: number | null;
  /** Whether it wants the member's next turn, and not just a reply. */
  inLine: number;
  owner: string;
  pid: number;
  since: number;
}

type NewWait = Pick<WaitRow, "memberId" | "owner"> & {
  senderId?: number;
  waiterTurnId?: number;
  inLine: boolean;
};

export function addWait(store: Store, wait: NewWait): number {
  return store.insert(
    `INSERT INTO waits (member_id, sender_id, waiter_turn_id, in_line, owner, pid, since)
     VALUES (?, ?, ?, ?, ?, ?, ?)`,
    ...[wait.memberId, wait.senderId, wait.waiterTurnId, wait.inLine, wait.owner],
    ...[Deno.pid, Date.now()],
  );
}

/** All waits, in order of arrival. */
export function allWaits(store: Store): WaitRow[] {
  return store.all(
    `SELECT id, member_id AS memberId, sender_id AS senderId, waiter_turn_id AS waiterTurnId,
       in_line AS inLine, owner, pid, since FROM waits ORDER BY id`,
  );
}

/** Keeps a wait's place in line, but no longer counts a turn as held up by it. */
export function releaseWaiter(store: Store, id: number): void {
  store.run("UPDATE waits SET waiter_turn_id = NULL WHERE id = ?", id);
}

export function removeWait(store: Store, id: number): void {
  store.run("DELETE FROM waits WHERE id = ?", id);
}
