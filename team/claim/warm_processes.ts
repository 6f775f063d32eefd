import { isAlive, removeOwnerFiles } from "../locks/mod.ts";
import { endProcesses } from "../process/mod.ts";
import { Runtime } from "../runtime/mod.ts";
import { removeWarmProcess, warmProcesses } from "../store/mod.ts";
import type { TeamMember } from "../teamfile/mod.ts";

/**
 * Ends the processes that other lmctls keep warm for a member that was just claimed, since a session
 * can have only one. It needs nothing from their holder, which may be frozen. Those of a holder that
 * has died are ended whoever they are for.
 */
export async function endOthersWarmProcesses(runtime: Runtime, member: TeamMember): Promise<void> {
  const { store, warm } = runtime;
  const { provider, sessionId } = member.line;
  const stale = warmProcesses(store).filter((row) =>
    !warm.has(row.mark) &&
    (row.memberId === member.id || (row.provider === provider && row.sessionId === sessionId) ||
      !isAlive(row.owner))
  );
  await Promise.all(stale.map(async ({ mark, pid, startedAt }) => {
    if (pid !== null && startedAt !== null) await endProcesses({ mark, pid, startedAt });
    removeWarmProcess(store, mark);
  }));
  for (const { owner } of stale) if (!isAlive(owner)) removeOwnerFiles(owner);
}
