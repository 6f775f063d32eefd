/** Stopping tasks, and everything at once. */
import { LmctlError } from "../../error.ts";
import { isAlive } from "../../base/locks/mod.ts";
import { findRelay, stopRelay } from "../mail/mod.ts";
import { awaitsTurn } from "../../turn/messages/mod.ts";
import { type Caller, isOperator } from "../../programs/runtime/mod.ts";
import {
  allTaskRuns,
  callsInFlight,
  memberById,
  type MemberRef,
  ownedFlowRuns,
  requestStopOfRun,
  requestStopOfRuns,
  runningTurns,
  settleMessage,
  watchStore,
} from "../../base/store/mod.ts";
import { stopMember } from "./stop.ts";
import { liveTaskRun } from "./stop_tasks.ts";

/** What `stop --all` found running. */
export interface Stopped {
  taskRuns: string[];
  flows: string[];
  members: MemberRef[];
  relay: boolean;
}

/** Ends every run and turn in this `LMCTL_HOME`. Runs can be resumed, and mail stays queued. */
export async function stopEverything(caller: Caller): Promise<Stopped> {
  if (!isOperator(caller)) {
    throw new LmctlError("access_denied", "Only a person can stop everything");
  }
  const { store } = caller.runtime;
  const liveRuns = (): Pick<Stopped, "taskRuns" | "flows"> => ({
    taskRuns: allTaskRuns(store).map(({ team }) => team).filter((team) => liveTaskRun(store, team)),
    flows: ownedFlowRuns(store).filter(({ owner }) => isAlive(owner)).map(({ folder }) => folder),
  });
  const runs = liveRuns();
  store.transaction(() => requestStopOfRuns(store));
  // The relay would give each member its next mail as soon as it was stopped.
  const relay = findRelay();
  if (relay?.draining) await stopRelay(relay, caller.signal);
  const patientUntil = Date.now() + PATIENCE_MS;
  for await (const _ of watchStore(store, caller.signal)) {
    if (Object.values(liveRuns()).flat().length === 0 || Date.now() > patientUntil) break;
  }

  const members = new Map<number, MemberRef>();
  const error = new LmctlError("interrupted", "It was still waiting when everything was stopped");
  for (const call of callsInFlight(store).filter((call) => awaitsTurn(store, call))) {
    if (!isAlive(call.owner)) continue;
    settleMessage(store, call.id, { state: "cancelled", error, owed: call.senderId !== null });
    members.set(call.receiverId, memberById(store, call.receiverId));
  }
  for (const { memberId } of runningTurns(store)) {
    members.set(memberId, memberById(store, memberId));
  }
  await Promise.all(members.values().map((member) => stopMember(caller, member)));
  return {
    ...runs,
    members: [...members.values()],
    relay: relay?.draining ?? false,
  };
}

/** Ends one team's run, whose tasks stay queued with their work. Gives false if none is going. */
export async function stopTaskRun(caller: Caller, team: string): Promise<boolean> {
  if (!isOperator(caller)) throw new LmctlError("access_denied", "Only a person can stop a run");
  const { store } = caller.runtime;
  const run = liveTaskRun(store, team);
  if (!run) return false;
  requestStopOfRun(store, { team });
  const patientUntil = Date.now() + PATIENCE_MS;
  for await (const _ of watchStore(store, caller.signal)) {
    if (liveTaskRun(store, team)?.owner !== run.owner) break;
    if (Date.now() < patientUntil) continue;
    throw new LmctlError("interrupted", `The run (pid ${run.pid}) hasn't ended yet`, {
      hint: "it may be suspended; `lmctl stop --all` ends its turns even so",
    });
  }
  return true;
}

/** A run that takes longer to end is frozen. Its turns are then stopped one by one. */
const PATIENCE_MS = 30_000;
