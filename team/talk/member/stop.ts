import { claimMember, holderAmong } from "../../turn/claim/mod.ts";
import { asError, LmctlError } from "../../error.ts";
import { isAlive } from "../../base/locks/mod.ts";
import { awaitsTurn } from "../../turn/messages/mod.ts";
import { isSuspended } from "../../base/platform/mod.ts";
import { endProcesses, processesOfTurn } from "../../programs/process/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import {
  callsInFlight,
  memberById,
  type MemberRef,
  requestStop,
  runningTurns,
  settleMessage,
  type Store,
  turnById,
  type TurnRow,
  turnThatSent,
  watchStore,
} from "../../base/store/mod.ts";
import { runningTasksOf, stopTasks } from "./stop_tasks.ts";

/**
 * Ends a member's running turn and all that it called, in that turn or an earlier one. Gives false
 * if there was nothing to end.
 */
export async function stopMember(caller: Caller, member: MemberRef): Promise<boolean> {
  const { store } = caller.runtime;
  const tasks = runningTasksOf(store, member);
  const { turns, withdrawn } = store.transaction(() => {
    const turns = topTurnsOf(store, member);
    for (const { id } of turns) requestStop(store, id);
    return { turns, withdrawn: withdrawWaitingCalls(store, member) };
  });
  let stopped = withdrawn || tasks.length > 0;
  const awaitTurns = async (): Promise<void> => {
    for (const turn of turns) stopped = await awaitEnd(caller, turn, member) || stopped;
  };
  // A task that is setting up or waiting to land has no turn that would see the request.
  await Promise.all([awaitTurns(), stopTasks(caller, tasks)]);
  return stopped;
}

/** The running turns that are a member's, or that it set off. Those below them end with them. */
function topTurnsOf(store: Store, member: MemberRef): TurnRow[] {
  const running = runningTurns(store);
  const own = holderAmong(running, memberById(store, member.id));
  const all = running.filter((turn) =>
    turn === own || memberById(store, turn.memberId).madeFromId === member.id ||
    wasSetOffBy(store, turn, member)
  );
  const ids = new Set(all.map(({ id }) => id));
  return all.filter((turn) => !turnsAbove(store, turn).some(({ id }) => ids.has(id)));
}

/** A call that waits for a busy member, or for a usage limit to lift, has no turn to end. */
function withdrawWaitingCalls(store: Store, member: MemberRef): boolean {
  const waiting = callsInFlight(store).filter((call) => {
    if (!isAlive(call.owner) || !awaitsTurn(store, call)) return false;
    const sender = turnThatSent(store, call);
    return call.senderId === member.id || (sender && wasSetOffBy(store, sender, member));
  });
  const error = new LmctlError(
    "interrupted",
    `It was still waiting when ${member.alias} was stopped`,
  );
  for (const { id } of waiting) settleMessage(store, id, { state: "cancelled", error, owed: true });
  return waiting.length > 0;
}

function wasSetOffBy(store: Store, turn: TurnRow, member: MemberRef): boolean {
  return turnsAbove(store, turn).some(({ memberId }) => memberId === member.id);
}

function turnsAbove(store: Store, { parentId }: TurnRow): TurnRow[] {
  const parent = parentId === null ? undefined : turnById(store, parentId);
  return parent ? [parent, ...turnsAbove(store, parent)] : [];
}

/** Gives false if the turn finished by itself before its process saw the request. */
async function awaitEnd(caller: Caller, turn: TurnRow, member: MemberRef): Promise<boolean> {
  const { store } = caller.runtime;
  const patientUntil = Date.now() + 1000;
  for await (const _ of watchStore(store, caller.signal)) {
    // A request to stop passes on to the check or the next round that follows a turn.
    const now = runningTurns(store).find(({ memberId, owner, stopRequested }) =>
      memberId === turn.memberId && owner === turn.owner && stopRequested
    ) ?? turnById(store, turn.id);
    if (now && now.id !== turn.id) {
      await awaitEnd(caller, now, member);
      return true;
    }
    // A turn that is stopped before it begins, as while it waits under a cap, leaves no row.
    // Nor does a merge or the judging of work that has come to its end by itself.
    if (!now) {
      return turn.kind !== "merge" && turn.kind !== "check";
    }
    if (now.state !== "running") {
      return now.state === "error";
    }
    if (!isAlive(turn.owner)) {
      break;
    }
    if (Date.now() > patientUntil && await isSuspended(turn.pid)) {
      return endProviderOnly(now);
    }
  }
  // Its lmctl is dead, but its provider may still be at work. Taking the member ends that.
  const holder = memberById(store, turn.memberId);
  try {
    using _claim = await claimMember(caller, holder.listed || holder.madeFromId ? holder : member, {
      kind: "chat",
    });
  } catch (thrown) {
    // A member whose line or teamfile is gone can't be taken.
    if (asError(thrown).kind !== "busy") await endProcesses(processesOfTurn(turn));
  }
  return true;
}

/** A suspended lmctl can't end its provider, which has its own session and works on. */
async function endProviderOnly(turn: TurnRow): Promise<never> {
  await endProcesses(processesOfTurn(turn));
  throw new LmctlError(
    "busy",
    `The provider was ended, but its lmctl (pid ${turn.pid}) is suspended`,
    {
      hint:
        `the member stays busy until that goes on: run \`fg\` there, or \`kill -CONT ${turn.pid}\``,
    },
  );
}
