import type { Caller } from "../programs/runtime/mod.ts";
import { memberById, Store, timelineRows, turnById, type TurnRow } from "../base/store/mod.ts";
import { isoTime } from "../time.ts";
import { currentTurn, wasStopped } from "./state.ts";

/** A turn on the timeline. */
export interface TimelineTurn
  extends Pick<TurnRow, "id" | "parentId" | "kind" | "state" | "errorKind"> {
  member: string | null;
  from: string | null;
  /** Whether its caller waited for it. */
  awaited: boolean;
  /** Whether it ended because a person stopped it. */
  stopped: boolean;
  startedAt: string | null;
  endedAt: string | null;
  preview: string;
}

const MOST_TURNS = 500;

/** A team's latest turns, without their texts. */
export function timelineOf(
  { runtime: { store } }: Caller,
  team: string,
): { turns: TimelineTurn[]; more: boolean } {
  const addresses = new Map<number, string>();
  const address = (id: number | null): string | null =>
    id === null ? null : addresses.getOrInsertComputed(id, () => {
      const { team, alias } = memberById(store, id);
      return `${team}:${alias}`;
    });
  const turns = timelineRows(store, team, MOST_TURNS).map((row): TimelineTurn => {
    const { id, parentId, kind, state, errorKind } = currentTurn(store, row);
    return {
      id,
      parentId,
      kind,
      state,
      errorKind,
      member: address(row.memberId),
      from: address(row.senderId),
      awaited: row.awaited === 1,
      stopped: isStopped(store, row),
      startedAt: isoTime(row.startedAt),
      endedAt: isoTime(row.endedAt),
      preview: row.preview,
    };
  });
  return { turns, more: turns.length >= MOST_TURNS };
}

function isStopped(store: Store, { id, errorKind }: Pick<TurnRow, "id" | "errorKind">): boolean {
  const turn = errorKind === "interrupted" ? turnById(store, id) : undefined;
  return turn !== undefined && wasStopped(store, turn);
}
