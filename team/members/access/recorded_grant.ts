import type { Grant } from "../../base/policy/mod.ts";
import { grantJson, membersOfTeam, saveGrantJson, type Store } from "../../base/store/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import type { TeamMember } from "../teamfile/mod.ts";

/** A grant as an operator confirmed it. */
export interface RecordedGrant extends Grant {
  /** The set-up that lmctl chose for a line with none. It is empty if the project needs none. */
  foundSetup?: string;
  /** The line's `rounds=`. It needs no confirming, but `seed` must see that it has changed. */
  rounds?: number;
}

export function recordGrant(store: Store, member: TeamMember, grant: RecordedGrant): void {
  saveGrantJson(store, member.id, JSON.stringify(grant));
}

export function recordedGrant(store: Store, memberId: number): RecordedGrant | undefined {
  const json = grantJson(store, memberId);
  return json === undefined ? undefined : JSON.parse(json);
}

/** The grant of the member that is calling. An operator has none. */
export function grantOfCaller({ runtime, onBehalfOf, turn }: Caller): Grant | undefined {
  return onBehalfOf ? recordedGrant(runtime.store, onBehalfOf.id) : turn?.grant;
}

export function grantsOfTeam(store: Store, team: string): RecordedGrant[] {
  return membersOfTeam(store, team).filter(({ listed }) => listed)
    .flatMap(({ id }) => recordedGrant(store, id) ?? []);
}
