import { isAlive, removeOwnerFiles } from "../../base/locks/mod.ts";
import { endProcesses } from "../../programs/process/mod.ts";
import { Runtime } from "../../programs/runtime/mod.ts";
import {
  removeWarmProcess,
  Store,
  warmProcesses,
  type WarmProcessRow,
} from "../../base/store/mod.ts";
import type { TeamMember } from "../../members/teamfile/mod.ts";
import { sleep } from "../../time.ts";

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
  await Promise.all(stale.map(async (row) => {
    const { mark, pid, startedAt } = row;
    if (await exitsByItself(store, row)) return;
    if (pid !== null && startedAt !== null) await endProcesses({ mark, pid, startedAt });
    removeWarmProcess(store, mark);
  }));
  for (const { owner } of stale) if (!isAlive(owner)) removeOwnerFiles(owner);
}

/** A program that has just replied may still be saving its session, so it gets its time. */
async function exitsByItself(
  store: Store,
  { mark, owner, exitBy }: WarmProcessRow,
): Promise<boolean> {
  while (Date.now() < (exitBy ?? 0) && isAlive(owner)) {
    await sleep(20);
    if (!warmProcesses(store).some((row) => row.mark === mark)) return true;
  }
  return false;
}
