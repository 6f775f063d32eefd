import { asError, type ErrorKind } from "../error.ts";
import { findRelay, type MemberName, type RelayInfo } from "../mail/mod.ts";
import type { Caller } from "../runtime/mod.ts";
import {
  lastEvent,
  memberById,
  Store,
  teamsUsedSince,
  type TurnKind,
  type TurnRow,
  type WaitRow,
} from "../store/mod.ts";
import { loadTeam, type TeamMember } from "../teamfile/mod.ts";
import { type LaneStatus, laneStatuses } from "./lanes.ts";
import { type MemberState, type Running, runningNow, stateOf } from "./state.ts";

export interface Status {
  /** The member that asked, if one did. */
  viewer?: MemberName;
  teams: TeamStatus[];
  turns: TurnStatus[];
  waits: CallStatus[];
  lanes: LaneStatus[];
  relay?: RelayInfo;
}

export interface TeamStatus {
  path: string;
  usedAt: number;
  members: {
    member: TeamMember;
    state: MemberState["state"];
    errorKind: ErrorKind | null;
    resetAt: number | null;
  }[];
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
}

/** What is going on everywhere, or with `viewer` only what concerns that member. */
export function statusOf(
  { runtime: { store } }: Caller,
  { since, viewer }: { since: number; viewer?: MemberName },
): Status {
  const running = runningNow(store);
  const teams = teamsUsedSince(store, viewer ? 0 : since)
    .filter(({ path }) => !viewer || path === viewer.team)
    .map((team) => ({ ...team, ...membersOf(store, running, team.path) }));
  const { turns, waits } = viewer ? concerning(viewer, teams, running) : running;
  const call = ({ memberId, senderId, pid }: TurnRow | WaitRow): Omit<CallStatus, "since"> => ({
    member: memberById(store, memberId),
    sender: senderId === null ? undefined : memberById(store, senderId),
    pid,
  });
  return {
    viewer,
    teams,
    turns: turns.map((turn) => {
      const { id, parentId, kind, startedAt: since } = turn;
      return { ...call(turn), id, parentId, kind, since, doing: lastEvent(store, id)?.text ?? "" };
    }),
    waits: waits.map((wait) => ({ ...call(wait), since: wait.since })),
    lanes: laneStatuses(store, running)
      .filter(({ sender, receiver }) => !viewer || [sender.id, receiver.id].includes(viewer.id)),
    relay: findRelay(),
  };
}

function membersOf(
  store: Store,
  running: Running,
  path: string,
): Pick<TeamStatus, "members" | "problem"> {
  try {
    const members = loadTeam(store, path).members.map((member) => {
      const { state, turn } = stateOf(store, running, member);
      return { member, state, errorKind: turn?.errorKind ?? null, resetAt: turn?.resetAt ?? null };
    });
    return { members };
  } catch (thrown) {
    return { members: [], problem: asError(thrown).message };
  }
}

function concerning(viewer: MemberName, teams: TeamStatus[], { turns, waits }: Running): Running {
  const mates = new Set(teams.flatMap(({ members }) => members.map(({ member }) => member.id)));
  // A call tree never spans processes, so a turn's owner stands for its whole tree.
  const owners = new Set(turns.filter((t) => mates.has(t.memberId)).map((t) => t.owner));
  return {
    turns: turns.filter(({ owner }) => owners.has(owner)),
    waits: waits.filter(({ memberId, senderId }) => mates.has(memberId) || senderId === viewer.id),
  };
}
