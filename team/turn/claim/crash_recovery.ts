import { LmctlError } from "../../error.ts";
import { isAlive, removeOwnerFiles } from "../../base/locks/mod.ts";
import { countKilledTurns } from "../budget/mod.ts";
import { recordKeptOutcomes, settleDelivery } from "../messages/mod.ts";
import { endProcesses, processesOfTurn } from "../../programs/process/mod.ts";
import { Runtime } from "../../programs/runtime/mod.ts";
import {
  callsInFlight,
  dropTurn,
  endTurn,
  messageById,
  messagesInFlight,
  runningTurns,
  settleMessage,
  turnById,
  type TurnRow,
} from "../../base/store/mod.ts";
import type { TeamMember } from "../../members/teamfile/mod.ts";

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
export async function recoverMember(
  runtime: Runtime,
  claim: { member: TeamMember; turnId: number },
): Promise<void> {
  // A turn that ended on a full disk didn't crash, and its outcome waits in a file.
  recordKeptOutcomes(runtime);
  const { store } = runtime;
  const { provider, sessionId } = claim.member.line;
  const running = runningTurns(store);
  const own = running.filter((turn) =>
    turn.id !== claim.turnId &&
    (turn.memberId === claim.member.id ||
      (turn.provider === provider && turn.sessionId === sessionId))
  );
  // The dead process's other turns have lost their supervisor too, and nobody will get their reply.
  // So have the member's own calls, which it must hear of.
  const calls = callsInFlight(store, claim.member.id);
  const owners = [...own, ...calls].map(({ owner }) => owner);
  const dead = new Set(owners.filter((owner) => !isAlive(owner)));
  const stale = running.filter((turn) => own.includes(turn) || dead.has(turn.owner));
  for (const turn of stale) {
    await endProcesses(processesOfTurn(turn));
    store.transaction(() => {
      // It may have ended since it was read, or another member's claim may have recovered it.
      if (turnById(store, turn.id)?.state !== "running") return;
      const error = diedError(turn);
      dropTurn(store, turn.id);
      endTurn(store, turn.id, { error });
      settleDelivery(runtime, turn.id, {
        error,
        replyBack: messagesInFlight(store, turn.id).every(({ inLane }) => inLane),
        cutOffBy: turn.stopRequested ? "stop" : undefined,
      });
    });
    if (!isAlive(turn.owner)) removeOwnerFiles(turn.owner);
  }
  // Their providers are gone now, and no later turn has yet added to their sessions' logs.
  if (stale.length > 0) await countKilledTurns(runtime);
  // A call that was still waiting for its turn has none to end.
  for (const { id } of calls.filter(({ owner }) => dead.has(owner))) {
    store.transaction(() => {
      if (messageById(store, id)?.state !== "in_flight") return;
      const error = new LmctlError("interrupted", "lmctl died before it was delivered");
      settleMessage(store, id, { state: "failed", error, owed: true });
    });
  }
}
