import { asError } from "../error.ts";
import { findRelay, type RelayInfo } from "../mail/mod.ts";
import { type MemberRef, type Store, teamsUsedSince } from "../store/mod.ts";
import { loadTeam, type TeamMember } from "../teamfile/mod.ts";
import { type LaneStatus, laneStatuses } from "./lanes.ts";
import { type MemberState, type Scene, sceneOf, stateOf } from "./state.ts";

export interface TeamStatus {
  path: string;
  usedAt: number;
  members: (MemberState & { member: TeamMember })[];
  /** Why the teamfile can't be read, if it can't. */
  problem?: string;
}

export interface Status extends Scene {
  teams: TeamStatus[];
  lanes: LaneStatus[];
  relay?: RelayInfo;
}

/** What is going on everywhere, or with `viewer` only what concerns that member. */
export function statusOf(store: Store, view: { since: number; viewer?: MemberRef }): Status {
  const { since, viewer } = view;
  const scene = sceneOf(store);
  const teams = teamsUsedSince(store, viewer ? 0 : since)
    .filter(({ path }) => !viewer || path === viewer.team)
    .map((team): TeamStatus => {
      try {
        const { members } = loadTeam(store, team.path);
        return {
          ...team,
          members: members.map((m) => ({ member: m, ...stateOf(store, scene, m) })),
        };
      } catch (thrown) {
        return { ...team, members: [], problem: asError(thrown).message };
      }
    });
  const all = { ...scene, teams, lanes: laneStatuses(store, scene), relay: findRelay() };
  if (!viewer) return all;

  const mates = new Set(teams.flatMap(({ members }) => members.map(({ member }) => member.id)));
  // A call tree never spans processes, so a turn's owner stands for its whole tree.
  const owners = new Set(scene.turns.filter((t) => mates.has(t.memberId)).map((t) => t.owner));
  return {
    ...all,
    turns: scene.turns.filter(({ owner }) => owners.has(owner)),
    waits: scene.waits.filter(({ memberId, senderId }) =>
      mates.has(memberId) || senderId === viewer.id
    ),
    lanes: all.lanes.filter(({ sender, receiver }) => [sender.id, receiver.id].includes(viewer.id)),
  };
}
