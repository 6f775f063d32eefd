import { currentTurn } from "../../team/observe/mod.ts";
import { type Store, timelineRows } from "../../team/store/mod.ts";
import { isoTime } from "../../team/time.ts";
import { fullAddress } from "../mail/message_view.ts";
import type { Span, Views } from "./shapes.ts";

const MOST_TURNS = 500;

/** A team's latest turns, without their texts. */
export function timelineView(store: Store, team: string): Views["timeline"] {
  const addresses = new Map<number | null, string | null>();
  const address = (id: number | null): string | null =>
    addresses.getOrInsertComputed(id, () => fullAddress(store, id));
  const turns = timelineRows(store, team, MOST_TURNS).map((row): Span => {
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
      startedAt: isoTime(row.startedAt),
      endedAt: isoTime(row.endedAt),
      preview: row.preview,
    };
  });
  return { turns, more: turns.length >= MOST_TURNS };
}
