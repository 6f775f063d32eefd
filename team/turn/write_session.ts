import { setPairs } from "../../grammar/edit.ts";
import { aliasKey, type Member } from "../../grammar/teamfile.ts";
import { recordedGrant, recordGrant } from "../members/access/mod.ts";
import type { Claim } from "./claim/mod.ts";
import { LmctlError, reasonOf } from "../error.ts";
import { realPath } from "../base/platform/mod.ts";
import { setMemberSession, worktreeAround } from "../base/store/mod.ts";
import { editTeamfile, loadTeam, memberFolder, saveLocalSession } from "../members/teamfile/mod.ts";
import type { PreparedTurn } from "./request.ts";

/** Saves a session's id, and for a new session the model that it ran. */
export type SessionWriter = (id: string, model?: string) => void;

interface NewSession {
  id: string;
  /** The id that the line should still have. */
  replaces?: string;
  /** The model that ran, to write if the line names none. */
  model?: string;
}

export function sessionWriter(prepared: PreparedTurn): SessionWriter {
  let replaces = prepared.claim.member.line.sessionId;
  return (id, model) => {
    const { member, caller } = prepared.claim;
    if (member.madeFrom) {
      return setMemberSession(caller.runtime.store, member.standIn?.id ?? member.id, id);
    }
    writeSession(prepared, { id, replaces, model: prepared.session ? undefined : model });
    replaces = id;
  };
}

/** Saves a session where its member's line says to. */
function writeSession({ claim, grant }: PreparedTurn, session: NewSession): void {
  const { member, caller: { runtime: { store } } } = claim;
  const moved = grant.worktree && grant.dir !== realPath(memberFolder(member.team, member.line));
  if (member.local) {
    const { provider, model, sessionDir } = member.local.written;
    saveLocalSession(store, member.id, {
      id: session.id,
      provider,
      model,
      sessionDir,
      observedModel: model === undefined ? member.line.model ?? session.model : undefined,
      worktreeDir: grant.worktree && worktreeAround(store, grant.dir) ? grant.dir : undefined,
    });
  } else writeLine(claim, session, moved ? grant.dir : memberFolder(member.team, member.line));
  // From here on the member is known by this session, whatever its alias becomes.
  store.attempt(() => {
    loadTeam(store, member.team);
    const record = moved && recordedGrant(store, member.id);
    if (record) recordGrant(store, member, { ...record, dir: grant.dir });
  });
}

/** Writes a session into its member's line. What a person changed meanwhile is kept. */
function writeLine(claim: Claim, { id, replaces, model }: NewSession, folder: string): void {
  const { member } = claim;
  try {
    editTeamfile(member.team, ({ text, members }) => {
      const alike = members.filter((line) =>
        line.provider === member.line.provider && line.sessionId === replaces
      );
      const line = alike.find((line) => aliasKey(line.alias) === aliasKey(member.alias)) ??
        (replaces === undefined ? renamedLine(claim, members, alike) : alike[0]);
      if (!line) throw new Error("its line was removed or changed meanwhile");
      const pairs: Record<string, string> = { sessionid: id };
      if (line.sessionDir === member.line.sessionDir) pairs.sessiondir = folder;
      if (model !== undefined && line.model === undefined) pairs.model = model;
      return setPairs(text, line, pairs);
    });
  } catch (thrown) {
    throw new LmctlError("storage", `Cannot save ${member.alias}'s session: ${reasonOf(thrown)}`, {
      hint: `to keep it, put sessionid=${id} on its line in ${member.team}`,
    });
  }
}

/** A member with no session yet can only be known again as the one alias that was replaced. */
function renamedLine({ team, member }: Claim, now: Member[], alike: Member[]): Member | undefined {
  const isIn = (lines: Member[], { alias }: Member): boolean =>
    lines.some((line) => line.alias === alias);
  const added = alike.filter((line) => !isIn(team.file.members, line));
  const removed = team.file.members.filter((line) => !isIn(now, line));
  return added.length === 1 && removed.length === 1 && !isIn(now, member.line)
    ? added[0]
    : undefined;
}
