import { dirname } from "node:path";
import { LmctlError } from "../error.ts";
import { realPath, shortPath } from "../platform/mod.ts";
import { cappedBy, type Grant, widenings } from "../policy/mod.ts";
import { type Caller, isOperator } from "../runtime/mod.ts";
import {
  grantJson,
  markTeamGranted,
  memberById,
  saveGrantJson,
  sessionRow,
  type Store,
} from "../store/mod.ts";
import {
  type AddressedMember,
  memberFolder,
  memoryFolder,
  type Team,
  type TeamMember,
} from "../teamfile/mod.ts";
import { command } from "../words.ts";

/** A grant that an operator should see: it is `full`, or it grew. */
export interface NotableGrant {
  alias: string;
  access: Grant["access"];
  grew: string[];
}

/** Records a team's grants as its file has them now. Only an operator's call may lead here. */
export function confirmGrants(store: Store, team: Team): NotableGrant[] {
  return store.transaction(() => {
    markTeamGranted(store, team.path);
    return team.members.flatMap((member) => {
      const grant = grantAskedBy(member);
      const before = recordedGrant(store, member.id);
      const grew = before ? widenings(grant, before) : [];
      recordGrant(store, member, grant);
      const notable = grant.access === "full" || grew.length > 0;
      return notable ? [{ alias: member.alias, access: grant.access, grew }] : [];
    });
  });
}

/** Records a team's grants if this is an operator's first use of it. */
export function noteUse(caller: Caller, team: Team): void {
  const { store } = caller.runtime;
  if (!isOperator(caller)) return;
  store.transaction(() => markTeamGranted(store, team.path) && confirmGrants(store, team));
}

/** The grant for a turn. `recorded` is false if it only rests on who is calling. */
export function grantFor(
  caller: Caller,
  target: AddressedMember,
): { grant: Grant; recorded: boolean } {
  const { store } = caller.runtime;
  const { member } = target;
  noteUse(caller, target.team);
  const asked = grantAskedBy(member);
  const record = recordedGrant(store, member.id) ?? grantOfSession(store, member);
  if (!record && !isOperator(caller)) {
    const limit = caller.onBehalfOf
      ? recordedGrant(store, caller.onBehalfOf.id)
      : caller.turn?.grant;
    return { grant: cappedBy(asked, limit), recorded: false };
  }
  // A line that is new since the operator last confirmed the team may be a member's writing.
  const grew = widenings(
    asked,
    record ?? { ...asked, access: "edit", allow: [], dir: dirname(member.team) },
  );
  if (grew.length > 0) {
    const seed = command("seed", shortPath(member.team, caller.cwd));
    throw new LmctlError(
      "access_denied",
      `${member.alias}'s line asks for more than was confirmed: ${grew.join(", ")}`,
      { hint: `if that is meant, a person confirms it with ${seed}` },
    );
  }
  if (record && JSON.stringify(asked) !== JSON.stringify(record)) recordGrant(store, member, asked);
  return { grant: asked, recorded: record !== undefined };
}

/** A second line with a teammate's session is that teammate still, and has its grant. */
function grantOfSession(store: Store, { team, line }: TeamMember): Grant | undefined {
  const id = line.sessionId && sessionRow(store, line.provider, line.sessionId)?.memberId;
  return id && memberById(store, id).team === team ? recordedGrant(store, id) : undefined;
}

export function recordGrant(store: Store, member: TeamMember, grant: Grant): void {
  saveGrantJson(store, member.id, JSON.stringify(grant));
}

export function recordedGrant(store: Store, memberId: number): Grant | undefined {
  const json = grantJson(store, memberId);
  return json === undefined ? undefined : JSON.parse(json);
}

/** The grant that a member's line asks for. */
export function grantAskedBy({ team, line }: TeamMember): Grant {
  return {
    access: line.access ?? "edit",
    allow: line.allow,
    provider: line.provider,
    dir: realPath(memberFolder(team, line)),
    memory: realPath(memoryFolder(team)),
    worktree: line.worktree,
    budget: line.budget,
  };
}
