import { diedError, holderAmong, liveTurns, liveWaits } from "../claim/mod.ts";
import { isAlive } from "../locks/mod.ts";
import type { Caller } from "../runtime/mod.ts";
import {
  memberById,
  type MemberRef,
  recentTurns,
  type Store,
  turnById,
  type TurnRow,
  type WaitRow,
  watchStore,
} from "../store/mod.ts";
import type { TeamMember } from "../teamfile/mod.ts";

/** The turns that run and the calls that wait at one moment, in every lmctl process. */
export interface Running {
  turns: TurnRow[];
  waits: WaitRow[];
}

export interface MemberState {
  state: "idle" | "working" | "waiting" | "terminal" | "unseeded" | "failed";
  /** The turn that holds the member, or else its latest. */
  turn?: TurnRow;
  waitingFor: MemberRef[];
}

export function runningNow(store: Store): Running {
  return { turns: liveTurns(store), waits: liveWaits(store) };
}

/** What a member is doing, or how it was left. */
export function stateOf(store: Store, running: Running, member: TeamMember): MemberState {
  const turn = holderAmong(running.turns, { id: member.id, sessionId: member.line.sessionId });
  if (turn) {
    const awaited = [
      ...running.turns.filter((child) => child.parentId === turn.id && child.awaited),
      ...running.waits.filter((wait) => wait.waiterTurnId === turn.id),
    ];
    const ids = new Set(awaited.map(({ memberId }) => memberId));
    const state = turn.kind === "terminal" ? "terminal" : ids.size > 0 ? "waiting" : "working";
    return { state, turn, waitingFor: [...ids].map((id) => memberById(store, id)) };
  }
  const [last] = recentTurns(store, member.id, 1).map((turn) => currentTurn(store, turn));
  const unseeded = member.line.provider !== "" && !member.line.sessionId;
  const state = unseeded ? "unseeded" : last?.state === "error" ? "failed" : "idle";
  return { state, turn: last, waitingFor: [] };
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

/** A text that changes whenever the store is written to, or a process dies during a turn. */
export function changeStamp({ runtime: { store } }: Caller): string {
  return `${store.revision()} ${liveTurns(store).length}`;
}

/** Yields at once, and then whenever something may have changed, until the caller's signal. */
export function watchChanges({ runtime, signal }: Caller): AsyncGenerator<void> {
  return watchStore(runtime.store, signal);
}
