import type { Store } from "./store.ts";

/** How a text reaches the model: at its next step, by cutting this one short, or afterwards. */
export type SteeringRoute = "next_step" | "interrupt" | "after_turn";

/**
 * A text for a running turn. While it is only `offered` it can still be refused. Once the turn has
 * `accepted` it, it is owed to the member until it is `delivered`, in this turn or the next.
 */
export interface SteeringRow {
  id: number;
  memberId: number;
  turnId: number;
  state: "offered" | "accepted" | "delivered";
  /** Whether it was sent with `--now`. */
  interrupts: number;
  route: SteeringRoute | null;
  text: string;
}

const SELECT = `SELECT id, member_id AS memberId, turn_id AS turnId, state, interrupts, route, text
  FROM steering`;

export function offerSteering(
  store: Store,
  row: Pick<SteeringRow, "memberId" | "turnId" | "text"> & { interrupts: boolean },
): number {
  return store.insert(
    "INSERT INTO steering (member_id, turn_id, interrupts, created_at, text) VALUES (?, ?, ?, ?, ?)",
    ...[row.memberId, row.turnId, row.interrupts, Date.now(), row.text],
  );
}

export function steeringById(store: Store, id: number): SteeringRow | undefined {
  return store.get(`${SELECT} WHERE id = ?`, id);
}

export function steeringOfferedTo(store: Store, turnId: number): SteeringRow[] {
  return store.all(`${SELECT} WHERE state = 'offered' AND turn_id = ? ORDER BY id`, turnId);
}

/** The texts that a member's turns accepted and its model hasn't been given, oldest first. */
export function steeringOwedTo(store: Store, memberId: number): SteeringRow[] {
  return store.all(`${SELECT} WHERE state = 'accepted' AND member_id = ? ORDER BY id`, memberId);
}

/** Gives false if the text was withdrawn first. */
export function acceptSteering(store: Store, id: number, route: SteeringRoute): boolean {
  const sql =
    "UPDATE steering SET state = 'accepted', route = ? WHERE id = ? AND state = 'offered'";
  return store.run(sql, route, id) > 0;
}

/** Gives false if the turn accepted the text first. */
export function withdrawSteering(store: Store, id: number): boolean {
  return store.run("DELETE FROM steering WHERE id = ? AND state = 'offered'", id) > 0;
}

export function markSteeringDelivered(store: Store, id: number, route: SteeringRoute): void {
  store.run("UPDATE steering SET state = 'delivered', route = ? WHERE id = ?", route, id);
}
