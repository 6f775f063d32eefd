import { aliasKey, type Member, type Teamfile } from "../../../grammar/teamfile.ts";
import {
  type MemberRef,
  type MemberRow,
  membersOfTeam,
  noteTeamPlace,
  saveMember,
  type Store,
} from "../../base/store/mod.ts";
import { readTeamfile } from "./file.ts";
import { followMove } from "./follow_move.ts";
import { isLocal, lineWithSession, type Local, localSessionOf } from "./local_session.ts";

/** A teamfile as it was just read, with each line tied to its lasting identity. */
export interface Team {
  /** The real path. */
  path: string;
  file: Teamfile;
  members: TeamMember[];
}

export interface TeamMember extends MemberRef {
  line: Member;
  /** With `session=local`, `line` is made of these two parts. */
  local?: Local;
  /** For a side session, the member whose line it is made from. */
  madeFrom?: TeamMember;
  /** A stand-in runs under its member's id. This is its name, and the row with its session. */
  standIn?: { name: string; id: number };
}

/** Reads a team. History, lanes and grants hang on the ids, which follow a renamed session. */
export function loadTeam(store: Store, path: string): Team {
  const known = matchRows(store, path);
  if (known.changes.length === 0) return known.team;
  return store.transaction(() => {
    followMove(store, path);
    noteTeamPlace(store, path);
    for (const change of matchRows(store, path).changes) saveMember(store, change);
    const { team, changes } = matchRows(store, path);
    return changes.length === 0 ? team : loadTeam(store, path);
  });
}

type Change = Parameters<typeof saveMember>[1];

function matchRows(store: Store, path: string): { team: Team; changes: Change[] } {
  const file = readTeamfile(path);
  const free = new Set(membersOfTeam(store, path));
  const rows = new Map<Member, MemberRow>();
  const sameAlias = (line: Member, row: MemberRow): boolean =>
    line.alias === row.alias || aliasKey(line.alias) === aliasKey(row.alias);
  const sameSession = (line: Member, row: MemberRow): boolean => line.sessionId === row.sessionId;
  const sameLine = (line: Member, row: MemberRow): boolean =>
    (line.sessionId ?? null) === row.sessionId && line.alias === row.alias && row.listed === 1;

  for (const fits of [sameLine, sameSession, sameAlias]) {
    for (const line of file.members.filter((line) => !rows.has(line))) {
      const row = free.values().find((row) => fits(line, row));
      if (row && free.delete(row)) rows.set(line, row);
    }
  }
  const newLines = file.members.filter((line) => isLocal(line) && !rows.has(line));
  for (const [line, row] of renamedLocals(newLines, [...free])) {
    free.delete(row);
    rows.set(line, row);
  }

  const changes: Change[] = [...free].filter((row) => row.listed)
    .map((row) => ({ ...row, listed: 0 }));
  const members: TeamMember[] = [];
  for (const written of file.members) {
    const row = rows.get(written);
    const local = isLocal(written) ? { written, session: row && localSessionOf(row) } : undefined;
    const line = local ? lineWithSession(local) : written;
    const { alias, sessionId = null } = line;
    if (row && sameLine(line, row)) members.push({ id: row.id, team: path, alias, line, local });
    else changes.push({ id: row?.id, team: path, alias, sessionId, listed: 1 });
  }
  return { team: { path, file, members }, changes };
}

/** With no id on the line, a rename shows only as a provider's one new alias and one lost alias. */
function renamedLocals(lines: Member[], free: MemberRow[]): [Member, MemberRow][] {
  return [...Map.groupBy(lines, ({ provider }) => provider)].flatMap(([provider, added]) => {
    const lost = free.filter((row) => row.listed && localSessionOf(row)?.provider === provider);
    return added.length === 1 && lost.length === 1 ? [[added[0], lost[0]]] : [];
  });
}
