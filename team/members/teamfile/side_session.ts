/** Side sessions: a member's line, put to work for a task or a review in a session of its own. */
import { standInText } from "../../../grammar/account_values.ts";
import type { Member, StandIn } from "../../../grammar/teamfile.ts";
import { memberById, saveSideSession, sideSessionRow, Store } from "../../base/store/mod.ts";
import type { Team, TeamMember } from "./team.ts";

export interface SideSession {
  /** Its address is the member's alias, a slash and this. */
  name: string;
  taskId?: number | null;
  /** The values that replace those of the member's line. */
  line: Partial<Pick<Member, "sessionDir" | "worktree">>;
}

/** Makes a side session, or changes the one that has that name and keeps its conversation. */
export function openSideSession(store: Store, from: TeamMember, side: SideSession): TeamMember {
  const id = saveSideSession(store, {
    madeFromId: from.id,
    alias: `${from.alias}/${side.name}`,
    taskId: side.taskId,
    lineJson: JSON.stringify(side.line),
  });
  return sideMember(store, id, from);
}

/** A member as one of its `fallback=` runs it: the same in all but its provider and session. */
export function asStandIn(store: Store, member: TeamMember, who: StandIn): TeamMember {
  const name = standInText(who);
  const { id, line } = openSideSession(store, member, { name: `@${name}`, line: {} });
  const { provider, model, account } = who;
  const effort = provider === line.provider ? line.effort : undefined;
  const theirs = { ...line, provider, model, account, effort };
  return { ...member, line: theirs, madeFrom: member, standIn: { name, id } };
}

/** The member or side session that has an id, as the team's file has its line now. */
export function memberWithId(store: Store, team: Team, id: number): TeamMember | undefined {
  const listed = team.members.find((member) => member.id === id);
  const side = listed ? undefined : sideSessionRow(store, id);
  const from = side && memberWithId(store, team, side.madeFromId);
  return from ? sideMember(store, id, from) : listed;
}

function sideMember(store: Store, id: number, madeFrom: TeamMember): TeamMember {
  const { team, alias, sessionId } = memberById(store, id);
  const changed: SideSession["line"] = JSON.parse(sideSessionRow(store, id)?.lineJson ?? "{}");
  const line = { ...madeFrom.line, ...changed, sessionId: sessionId ?? undefined };
  return { id, team, alias, line, madeFrom };
}
