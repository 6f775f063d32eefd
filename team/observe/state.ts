import { dirname } from "node:path";
import { openAsks } from "../turn/ask/mod.ts";
import { diedError, holderAmong, liveTurns, liveWaits } from "../turn/claim/mod.ts";
import { LmctlError } from "../error.ts";
import { isAlive } from "../base/locks/mod.ts";
import type { Ask, Caller } from "../programs/runtime/mod.ts";
import {
  callsInFlight,
  hasQueuedMessage,
  memberById,
  type MemberRef,
  type MessageRow,
  recentTurns,
  Store,
  turnById,
  turnOfWork,
  type TurnRow,
  type WaitRow,
  watchStore,
} from "../base/store/mod.ts";
import {
  findSession,
  resolveAddress,
  type Team,
  type TeamMember,
} from "../members/teamfile/mod.ts";
import { TURN_KINDS } from "../turn_kinds.ts";

/** The turns that run, and the calls and questions that wait, in every lmctl process. */
export interface Running {
  turns: TurnRow[];
  waits: WaitRow[];
  asks: Ask[];
  /** The direct messages that a live process has yet to get an answer to. */
  calls: MessageRow[];
}

export interface MemberState {
  state:
    | "idle"
    | "working"
    | "checking"
    | "reviewing"
    | "waiting"
    | "terminal"
    | "unseeded"
    | "failed";
  /** The turn that holds the member, or else its latest. */
  turn?: TurnRow;
  /** The members that it has called. One that waits for a usage limit or a person has none. */
  waitingFor: MemberRef[];
}

export function runningNow(store: Store): Running {
  const calls = callsInFlight(store).filter(({ owner }) => isAlive(owner));
  return { turns: liveTurns(store), waits: liveWaits(store), asks: openAsks(store), calls };
}

/** What a member is doing in its own session, or how that was left. */
export function stateOf(store: Store, running: Running, member: TeamMember): MemberState {
  const turn = holderAmong(running.turns, { id: member.id, sessionId: member.line.sessionId });
  if (turn) {
    const awaited = [
      ...running.turns.filter((child) => child.parentId === turn.id && child.awaited),
      ...running.waits.filter((wait) => wait.waiterTurnId === turn.id),
    ];
    const ids = new Set(awaited.map(({ memberId }) => memberId));
    const isAsking = running.asks.some((ask) =>
      ask.waiting && ask.team === member.team && ask.member === member.alias
    );
    const state = TURN_KINDS[turn.kind].shownAs ??
      (ids.size > 0 || isAsking ? "waiting" : "working");
    return { state, turn, waitingFor: [...ids].map((id) => memberById(store, id)) };
  }
  const [last] = recentTurns(store, member.id, 1).map((turn) => outcomeOfWork(store, turn));
  // An op starts its own session, so one that failed before it had any is still a failure.
  const unseeded = member.line.provider !== "" && !member.line.sessionId &&
    !(last?.kind === "op" && last.state === "error");
  const left = unseeded ? "unseeded" : last?.state === "error" ? "failed" : "idle";
  // A call to a member that nobody holds can only be waiting for a limit to lift.
  const isWaiting = running.calls.some(({ receiverId }) => receiverId === member.id) ||
    (last?.errorKind === "upstream_throttled" && hasQueuedMessage(store, last.id));
  return { state: isWaiting ? "waiting" : left, turn: last, waitingFor: [] };
}

/** A member by its alias, or a task's session by the task's id. */
export function sessionNamed({ runtime: { store } }: Caller, team: Team, name: string): TeamMember {
  return findSession(store, team, name);
}

/** A `teamfile=` line is as busy as the Lead that it stands for. */
export function standingFor(caller: Caller, member: TeamMember): TeamMember {
  if (member.line.provider) return member;
  try {
    const place = { ...caller, cwd: dirname(member.team) };
    return resolveAddress(place, `${member.team}:${member.alias}`).member;
  } catch (thrown) {
    if (thrown instanceof LmctlError) return member;
    throw thrown;
  }
}

/** A turn's true state: one whose process died was interrupted, whatever its row still says. */
export function currentTurn(store: Store, turn: TurnRow): TurnRow {
  if (turn.state !== "running" || isAlive(turn.owner)) return turn;
  // Its owner may have ended it and exited since the row was read.
  const now = turnById(store, turn.id) ?? turn;
  if (now.state !== "running") return now;
  const { kind, explanation } = diedError(turn);
  return { ...turn, state: "error", errorKind: kind, errorMessage: explanation };
}

/** The last turn of some work, as that work ended: a reply that never passed is a failure. */
export function outcomeOfWork(store: Store, last: TurnRow): TurnRow {
  const turn = currentTurn(store, last);
  if (turn.state !== "ok") return turn;
  // This is read first, since work that passes is marked so as its member is freed.
  const isHeld = liveTurns(store).some(({ memberId }) => memberId === turn.memberId);
  const work = turnOfWork(store, turn.id);
  if (!work?.unchecked) return turn;
  if (work.errorKind) return { ...work, state: "error" };
  if (isHeld) return { ...turn, state: "running" };
  // A task's next run judges its reply without another turn, and the task tells how that went.
  if (work.taskId !== null) return turn;
  const errorMessage = "It replied, but was cut off before its work had passed";
  return { ...work, state: "error", errorKind: "interrupted", errorMessage };
}

/** Whether a person ended a turn, or the turn that had called it. */
export function wasStopped(store: Store, turn: TurnRow): boolean {
  if (turn.errorKind !== "interrupted") return false;
  if (turn.stopRequested || isStop(turn)) return true;
  const parent = turnById(store, turn.parentId ?? 0);
  return parent !== undefined && wasStopped(store, parent);
}

/** Whether the recorded end of some work was a person's wish, and so is no failure. */
export function isStop({ errorKind, stopped }: Pick<TurnRow, "errorKind" | "stopped">): boolean {
  return errorKind === "interrupted" && stopped === 1;
}

/** A text that changes whenever the store is written to, or a process dies during a turn. */
export function changeStamp({ runtime: { store } }: Caller): string {
  return `${store.revision()} ${liveTurns(store).length}`;
}

/** Yields at once, and then whenever something may have changed, until the caller's signal. */
export function watchChanges({ runtime, signal }: Caller): AsyncGenerator<void> {
  return watchStore(runtime.store, signal);
}
