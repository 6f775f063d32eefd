import type { Caller } from "./caller.ts";
import { asError, LmctlError } from "./error.ts";
import { isAlive } from "./locks/liveness.ts";
import { runProgram } from "./programs.ts";
import { reap, trailOf } from "./provider/reap.ts";
import { requestStop, runningTurns, turnById, type TurnRow } from "./store/turns.ts";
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
  const patientUntil = Date.now() + 1000;
  for await (const _ of watchStore(store, caller.signal)) {
    const now = turnById(store, turn.id);
    // It may have finished by itself before its process saw the request.
    if (now?.state !== "running") return now?.state === "error";
    if (!isAlive(turn.owner)) break;
    if (Date.now() > patientUntil && await isSuspended(turn.pid)) return endBehindItsBack(now);
  }
  // Its lmctl is dead, but its provider may still be at work. Taking the member ends that.
  try {
    using _claim = await claimMember(caller, member, { kind: "chat" });
  } catch (thrown) {
    if (asError(thrown).kind !== "busy") throw thrown;
  }
  return true;
}

/** As Ctrl-Z leaves it. Its provider, in a session of its own, works on. */
async function isSuspended(pid: number): Promise<boolean> {
  const state = await runProgram("ps", ["-o", "stat=", "-p", String(pid)]).catch(() => undefined);
  return state?.stdout.trim().startsWith("T") ?? false;
}

async function endBehindItsBack(turn: TurnRow): Promise<never> {
  await reap(trailOf(turn));
  throw new LmctlError(
    "busy",
    `The provider was ended, but its lmctl (pid ${turn.pid}) is suspended`,
    {
      hint:
        `the member stays busy until that goes on: run \`fg\` there, or \`kill -CONT ${turn.pid}\``,
    },
  );
}
