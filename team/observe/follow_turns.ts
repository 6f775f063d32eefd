import type { Caller } from "../programs/runtime/mod.ts";
import { rereadMember, type TeamMember } from "../members/teamfile/mod.ts";
import { mergeTurns, outsideTurns, type PastTurn, tailTurns } from "./history.ts";
import { watchChanges } from "./state.ts";

/** How many turns may pass between two readings without one being missed, tasks' turns included. */
const WINDOW = 80;
const TRANSCRIPT_MS = 2000;

/** A member's latest turns from `since` on, given again whenever they may have changed. */
export async function* followTurns(
  caller: Caller,
  member: TeamMember,
  since: number,
): AsyncGenerator<PastTurn[]> {
  let readAt = Date.now();
  for await (const _ of watchChanges(caller)) {
    const stored = tailTurns(caller, member, WINDOW);
    let outside: PastTurn[] = [];
    // A transcript can be large, so it is only read again while a terminal is or was just open.
    const typing = stored.some(({ run, kind }) =>
      kind === "terminal" && (run?.endedAt ?? Infinity) > readAt
    );
    if (typing && Date.now() - readAt >= TRANSCRIPT_MS) {
      readAt = Date.now();
      const now = rereadMember(caller.runtime.store, member).member;
      outside = await outsideTurns(caller, now, { stored, limit: WINDOW }).catch(() => []);
    }
    yield mergeTurns(stored, outside, WINDOW).filter(({ run, kind, state, startedAt }) =>
      (startedAt ?? 0) >= since && (!run || kind !== "terminal" || state === "running")
    );
  }
}
