/** `session=local`: what `seed` would write on a line is kept in the store, and laid over it. */
import type { Member } from "../../../grammar/teamfile.ts";
import { type MemberRow, saveLocalJson, type Store } from "../../base/store/mod.ts";

export interface LocalSession {
  id: string;
  /** The line's own values when the session began, by which a change is noticed. */
  provider: string;
  model?: string;
  sessionDir?: string;
  /** The model that ran, if the line named none. */
  observedModel?: string;
  /** Its folder in the member's worktree, if it has one. */
  worktreeDir?: string;
}

/** The line and the session of a member whose session is kept in the store. */
export interface Local {
  /** Its line as the file has it. */
  written: Member;
  session?: LocalSession;
}

/** A `sessionid` on the line comes first, as when the line was copied from another team. */
export function isLocal(line: Member): boolean {
  return line.session === "local" && line.sessionId === undefined;
}

export function localSessionOf({ localJson }: MemberRow): LocalSession | undefined {
  return localJson === null ? undefined : JSON.parse(localJson);
}

export function saveLocalSession(store: Store, memberId: number, session: LocalSession): void {
  saveLocalJson(store, memberId, JSON.stringify(session));
}

/** The line as it would read if `seed` had written to it. */
export function lineWithSession({ written, session }: Local): Member {
  if (!session) return written;
  const observed = session.provider === written.provider ? session.observedModel : undefined;
  const staysInWorktree = written.worktree && session.sessionDir === written.sessionDir;
  return {
    ...written,
    sessionId: session.id,
    model: written.model ?? observed,
    sessionDir: (staysInWorktree ? session.worktreeDir : undefined) ?? written.sessionDir,
  };
}
