import { aliasKey } from "../../grammar/teamfile.ts";
import { setPairs } from "../../grammar/edit.ts";
import { LmctlError, reasonOf } from "../error.ts";
import { editTeamfile, memberFolder } from "../teamfile/file.ts";
import { loadTeam } from "../teamfile/team.ts";
import type { Claim } from "./claim.ts";

export interface NewSession {
  id: string;
  /** The id that the line should still have. */
  replaces?: string;
  /** The model that ran, to write if the line names none. */
  model?: string;
}

/** Writes a session into its member's line. What a person changed meanwhile is kept. */
export function writeSession({ caller, member }: Claim, session: NewSession): void {
  const { id, replaces, model } = session;
  try {
    editTeamfile(member.team, ({ text, members }) => {
      const alike = members.filter((line) =>
        line.provider === member.line.provider && line.sessionId === replaces
      );
      const line = alike.find((line) => aliasKey(line.alias) === aliasKey(member.alias)) ??
        (replaces === undefined ? undefined : alike[0]);
      if (!line) throw new Error("its line was removed or changed meanwhile");
      const pairs: Record<string, string> = { sessionid: id };
      if (line.sessionDir === member.line.sessionDir) {
        pairs.sessiondir = memberFolder(member.team, line);
      }
      if (model !== undefined && line.model === undefined) pairs.model = model;
      return setPairs(text, line, pairs);
    });
  } catch (thrown) {
    throw new LmctlError("storage", `Cannot save ${member.alias}'s session: ${reasonOf(thrown)}`, {
      hint: `to keep it, put sessionid=${id} on its line in ${member.team}`,
    });
  }
  // From here on the member is known by this session, whatever its alias becomes.
  caller.runtime.store.attempt(() => loadTeam(caller.runtime.store, member.team));
}
