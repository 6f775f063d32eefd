import type { Caller } from "./caller.ts";
import { asError } from "./error.ts";
import { isAlive } from "./locks/liveness.ts";
import { requestStop, runningTurns, turnById } from "./store/turns.ts";
import { watchStore } from "./store/watch.ts";
import type { TeamMember } from "./teamfile/team.ts";
import { claimMember } from "./turn/claim.ts";
import { holderAmong } from "./turn/holder.ts";

/** Ends a member's running turn and all that it called. Gives false if there was none. */
export async function stopMember(caller: Caller, member: TeamMember): Promise<boolean> {
  const { store } = caller.runtime;
  const turn = holderAmong(runningTurns(store), {
    id: member.id,
    sessionId: member.line.sessionId,
  });
  if (!turn) return false;
  requestStop(store, turn.id);
  for await (const _ of watchStore(store, caller.signal)) {
    const now = turnById(store, turn.id);
    // It may have finished by itself before its process saw the request.
    if (now?.state !== "running") return now?.state === "error";
    if (!isAlive(turn.owner)) break;
  }
  // Its lmctl is dead, but its provider may still be at work. Taking the member ends that.
  try {
    using _claim = await claimMember(caller, member, { kind: "chat" });
  } catch (thrown) {
    if (asError(thrown).kind !== "busy") throw thrown;
  }
  return true;
}
