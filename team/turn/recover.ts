import { LmctlError } from "../error.ts";
import { isAlive, removeOwnerFiles } from "../locks/liveness.ts";
import { settleDelivery } from "../mail/settle.ts";
import { reap, turnMark } from "../provider/reap.ts";
import { dropTurn, endTurn, runningTurns, type TurnRow } from "../store/turns.ts";
import type { Claim } from "./claim.ts";

/** What a turn whose process died is recorded and shown as. */
export function diedError(turn: Pick<TurnRow, "pid">): LmctlError {
  return new LmctlError("interrupted", `lmctl (pid ${turn.pid}) died before the turn ended`, {
    hint: "the session keeps what was done; send the message again to go on",
  });
}

/**
 * Ends the turns that still stand as running for a member that was just claimed. Their holder is
 * dead, or the locks wouldn't have been free, but their provider may not be.
 */
export async function recoverMember(claim: Claim): Promise<void> {
  const { runtime } = claim.caller;
  const { store } = runtime;
  const { provider, sessionId } = claim.member.line;
  const stale = runningTurns(store).filter((turn) =>
    turn.id !== claim.turnId &&
    (turn.memberId === claim.member.id ||
      (turn.provider === provider && turn.sessionId === sessionId))
  );
  for (const turn of stale) {
    await reap({
      mark: turnMark(turn.owner, turn.id),
      pid: turn.providerPid ?? undefined,
      startedAt: turn.providerStartedAt ?? undefined,
    });
    store.transaction(() => {
      const error = diedError(turn);
      dropTurn(store, turn.id);
      endTurn(store, turn.id, { error });
      settleDelivery(runtime, turn.id, { error, replyBack: turn.kind === "mail" });
    });
    if (!isAlive(turn.owner)) removeOwnerFiles(turn.owner);
  }
}
