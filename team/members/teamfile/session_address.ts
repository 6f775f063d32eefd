import { LmctlError } from "../../error.ts";
import { membersOfSession, type Store } from "../../base/store/mod.ts";
import { findForeign } from "./foreign.ts";
import { loadTeam, type Team, type TeamMember } from "./team.ts";

/**
 * The member that `sessionid=ID`, with or without ` provider=NAME`, or a bare session id stands
 * for. It gives nothing for any other address. `nearby` lists teamfiles that may be new to the store.
 */
export function memberBySession(
  store: Store,
  address: string,
  nearby: () => string[],
): { team: Team; member: TeamMember } | undefined {
  const [, named, provider] = address.match(/^sessionid=(.+?)(?: provider=(.+))?$/s) ?? [];
  const id = named ?? address;
  const known = membersOfSession(store, id).map(({ team }) => team);
  for (const path of new Set([...known, ...named ? nearby() : []])) {
    const team = teamIfReadable(store, path);
    const member = team?.members.find(({ line }) => line.sessionId === id);
    if (!team || !member) continue;
    // A copy of a teamfile has the first one's ids, but can't run them.
    const foreign = known.length > 1 ? findForeign(store, path, team.file.members) : undefined;
    if (foreign?.first && known.includes(foreign.first) && foreign.folders.has(member.line)) {
      continue;
    }
    if (!provider || provider.toLowerCase() === member.line.provider) return { team, member };
    throw new LmctlError(
      "invalid",
      `The session "${id}" is ${member.alias}'s, which runs on ${member.line.provider}, not ${provider}`,
      { hint: "leave --provider out" },
    );
  }
  if (!named) return undefined;
  throw new LmctlError("invalid", `No member has the session "${id}"`, {
    hint: "name a member as FILE:ALIAS; to use a session from elsewhere, " +
      "put its id on a member's line as sessionid=",
  });
}

/** A teamfile that was deleted or can't be read is no reason to stop looking in the others. */
function teamIfReadable(store: Store, path: string): Team | undefined {
  try {
    return loadTeam(store, path);
  } catch (thrown) {
    if (!(thrown instanceof LmctlError)) throw thrown;
  }
}
