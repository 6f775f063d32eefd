import { asError, type ErrorKind } from "../error.ts";
import { findRelay, type MemberName, type RelayInfo } from "../talk/mail/mod.ts";
import type { Caller } from "../programs/runtime/mod.ts";
import {
  countTasks,
  lastEvent,
  memberById,
  sideSessionRow,
  Store,
  type TaskState,
  teamsUsedSince,
  type TurnKind,
  type TurnRow,
  type WaitRow,
} from "../base/store/mod.ts";
import { loadTeam, type TeamMember } from "../members/teamfile/mod.ts";
import { type LaneStatus, laneStatuses } from "./lanes.ts";
import { type Limits, limitsOf } from "./limits.ts";
import {
  type FlowStatus,
  liveFlows,
  liveTaskRuns,
  type TaskRunStatus,
  tasksOnLine,
} from "./runs.ts";
import {
  type MemberState,
  type Running,
  runningNow,
  standingFor,
  stateOf,
  wasStopped,
} from "./state.ts";

export interface Status extends Limits {
  /** The member that asked, if one did. */
  viewer?: MemberName;
  teams: TeamStatus[];
  taskRuns: TaskRunStatus[];
  flows: FlowStatus[];
  turns: TurnStatus[];
  waits: CallStatus[];
  lanes: LaneStatus[];
  relay?: RelayInfo;
  queueIsOn: boolean;
}

export interface TeamStatus {
  path: string;
  usedAt: number;
  members: {
    member: TeamMember;
    state: MemberState["state"];
    errorKind: ErrorKind | null;
    resetAt: number | null;
    /** Whether it `failed` only because a person stopped it. */
    stopped: boolean;
    /** The tasks that are at work on its line. */
    tasks: { id: string; state: TaskState }[];
  }[];
  /** How its tasks stand, unless a run is at work on them. */
  taskCounts: Partial<Record<TaskState, number>>;
  /** Why the teamfile can't be read, if it can't. */
  problem?: string;
}

/** A call to a member. One from the operator has no `sender`. */
export interface CallStatus {
  member: MemberName;
  sender?: MemberName;
  since: number;
  pid: number;
}

export interface TurnStatus extends CallStatus {
  id: number;
  parentId: number | null;
  kind: TurnKind;
  /** Its latest event. */
  doing: string;
  /** Who runs it in the member's place, during a usage limit. */
  standIn: string | null;
}

/** What is going on everywhere, or with `viewer` only what concerns that member. */
export function statusOf(
  caller: Caller,
  { since, viewer }: { since: number; viewer?: MemberName },
): Status {
  const { store } = caller.runtime;
  const running = runningNow(store);
  const taskRuns = liveTaskRuns(store);
  const teams = teamsUsedSince(store, viewer ? 0 : since)
    .filter(({ path }) => !viewer || path === viewer.team)
    .map((team) => ({
      ...team,
      ...membersOf(caller, { running, taskRuns }, team.path),
      taskCounts: taskRuns.some((run) => run.team === team.path)
        ? {}
        : countTasks(store, team.path),
    }));
  const { turns, waits } = viewer ? concerning(viewer, teams, running) : running;
  const isOwn = ({ team }: { team: string | null }): boolean => !viewer || team === viewer.team;
  return {
    viewer,
    teams,
    taskRuns: taskRuns.filter(isOwn),
    flows: liveFlows(store).filter(isOwn),
    turns: turns.map((turn) => turnStatus(store, turn)),
    waits: waits.map((wait) => ({ ...callOf(store, wait), since: wait.since })),
    lanes: laneStatuses(store, running)
      .filter(({ sender, receiver }) => !viewer || [sender.id, receiver.id].includes(viewer.id)),
    relay: findRelay(),
    queueIsOn: caller.runtime.settings.mailboxQueueEnabled,
    ...limitsOf(caller),
  };
}

export function turnStatus(store: Store, turn: TurnRow): TurnStatus {
  const { id, parentId, kind, standIn, startedAt: since } = turn;
  const doing = lastEvent(store, id)?.text ?? "";
  return { ...callOf(store, turn), id, parentId, kind, since, doing, standIn };
}

function callOf(
  store: Store,
  { memberId, senderId, pid }: TurnRow | WaitRow,
): Omit<CallStatus, "since"> {
  const sender = senderId === null ? undefined : memberById(store, senderId);
  return { member: memberById(store, memberId), sender, pid };
}

function membersOf(
  caller: Caller,
  { running, taskRuns }: { running: Running; taskRuns: TaskRunStatus[] },
  path: string,
): Pick<TeamStatus, "members" | "problem"> {
  const { store } = caller.runtime;
  const atWork = running.turns.map(({ memberId }) => sideSessionRow(store, memberId)?.madeFromId);
  try {
    const members = loadTeam(store, path).members.map((member): TeamStatus["members"][0] => {
      const { state, turn } = stateOf(store, running, standingFor(caller, member));
      const { errorKind = null, resetAt = null } = turn ?? {};
      const stopped = !!turn && wasStopped(store, turn);
      const tasks = tasksOnLine(taskRuns, member.id);
      // Its tasks and its reviews of them run in sessions of their own.
      const isFree = state === "idle" || state === "unseeded";
      const works = isFree && (tasks.length > 0 || atWork.includes(member.id));
      return { member, state: works ? "working" : state, errorKind, resetAt, stopped, tasks };
    });
    return { members };
  } catch (thrown) {
    return { members: [], problem: asError(thrown).message };
  }
}

function concerning(
  viewer: MemberName,
  teams: TeamStatus[],
  { turns, waits }: Running,
): Pick<Running, "turns" | "waits"> {
  const mates = new Set(teams.flatMap(({ members }) => members.map(({ member }) => member.id)));
  // A call tree never spans processes, so a turn's owner stands for its whole tree.
  const owners = new Set(turns.filter((t) => mates.has(t.memberId)).map((t) => t.owner));
  return {
    turns: turns.filter(({ owner }) => owners.has(owner)),
    waits: waits.filter(({ memberId, senderId }) => mates.has(memberId) || senderId === viewer.id),
  };
}
