import { LmctlError } from "../../error.ts";
import { isAlive } from "../../base/locks/mod.ts";
import {
  allWaits,
  memberById,
  type MemberRef,
  runningTurns,
  type Store,
  type TurnRow,
  type WaitRow,
} from "../../base/store/mod.ts";
import { labelOf } from "../../members/teamfile/mod.ts";
import { formatDuration, isoTime, localTime } from "../../time.ts";
import { TURN_KINDS } from "../../turn_kinds.ts";

/** The turns that are really running. It takes no member's lock, so anyone may ask at any time. */
export function liveTurns(store: Store): TurnRow[] {
  return runningTurns(store).filter((turn) => isAlive(turn.owner));
}

/** The waits of processes that still run, in order of arrival. */
export function liveWaits(store: Store): WaitRow[] {
  return allWaits(store).filter((wait) => isAlive(wait.owner));
}

/** Finds the latest of some turns that holds a member: its own, or another line's on its session. */
export function holderAmong(
  turns: readonly TurnRow[],
  member: { id: number; sessionId?: string | null },
): TurnRow | undefined {
  return turns.findLast((turn) =>
    turn.memberId === member.id || (turn.sessionId !== null && turn.sessionId === member.sessionId)
  );
}

/** The error that says who holds a member, or who is next in line for it. */
export function busyError(store: Store, member: MemberRef, by?: TurnRow | WaitRow): LmctlError {
  const hint = "add --wait to take the next free turn";
  if (!by) return new LmctlError("busy", `${member.alias} is busy`, { hint });
  const sender = by.senderId === null ? "the operator" : labelOf(memberById(store, by.senderId));
  const [kind, since] = "kind" in by ? [by.kind, by.startedAt] : ["wait" as const, by.since];
  const what = kind === "wait"
    ? `a call from ${sender} that is next in line`
    : TURN_KINDS[kind].holder(sender);
  const when = `${localTime(since)} (${formatDuration(Date.now() - since)} ago)`;
  return new LmctlError(
    "busy",
    `${member.alias} is busy: held by ${what} since ${when}, pid ${by.pid}`,
    { hint, details: { holder: { kind, sender, since: isoTime(since), pid: by.pid } } },
  );
}
