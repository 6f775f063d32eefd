/** Tells a teamfile that was renamed or moved from one that is new, or a copy. It changes nothing. */
import { basename, dirname, join, relative } from "node:path";
import type { Member } from "../../../grammar/teamfile.ts";
import { isGone, isWithin } from "../../base/platform/mod.ts";
import {
  diskIdentity,
  type FolderMove,
  isKnownTeam,
  memberById,
  type MemberRow,
  membersOfTeam,
  recordedMoves,
  sessionRow,
  type Store,
  type TeamPlace,
  teamPlaces,
} from "../../base/store/mod.ts";
import { isLocal, localSessionOf } from "./local_session.ts";

export interface TeamMove {
  /** The path that the store knows the team by. */
  from: string;
  /** The folder that went along, if more than the file moved. */
  folder?: FolderMove;
  /** Whether this may as well be a copy of a folder that was then deleted. */
  maybeCopy: boolean;
}

/** Where the teamfile at `path` was before, if the store knows it only by that path. */
export function findMove(
  store: Store,
  path: string,
  lines: readonly Member[],
): TeamMove | undefined {
  if (isKnownTeam(store, path)) return undefined;
  const [fileId, folderId] = [path, dirname(path)].map(diskIdentity);
  const moveFrom = (old: TeamPlace): TeamMove | undefined => {
    const from = old.team;
    const stayed = dirname(from) === dirname(path);
    const folderMoved = !stayed && old.folderId === folderId &&
      diskIdentity(dirname(from)) !== folderId;
    if (!folderMoved && !isGone(from)) return undefined;
    const rows = membersOfTeam(store, from).filter(({ listed }) => listed);
    const sharesIds = hasMostSessions(store, lines, rows);
    const isAlike = sharesIds || hasLocalMembers(lines, rows);
    const isSameFile = old.fileId === fileId;
    const folder = outermostMove(dirname(from), dirname(path));
    if (folderMoved) {
      const isIt = isSameFile || basename(from) === basename(path) ||
        (isAlike && isGone(join(dirname(path), basename(from))));
      return isIt ? { from, folder, maybeCopy: false } : undefined;
    }
    if (isSameFile || (stayed && isAlike)) return { from, maybeCopy: false };
    // A move to another disk copies and deletes, which leaves only the ids to go by.
    return sharesIds && isGone(dirname(from)) ? { from, folder, maybeCopy: true } : undefined;
  };
  const moves = teamPlaces(store).flatMap((old) => moveFrom(old) ?? []);
  return moves.find(({ maybeCopy }) => !maybeCopy) ?? moves[0];
}

/** The moves of a team's folder, oldest first, with one that the store has yet to follow. */
export function folderMoves(store: Store, path: string, lines: readonly Member[]): FolderMove[] {
  const move = findMove(store, path, lines);
  return [...recordedMoves(store, move?.from ?? path), ...move?.folder ? [move.folder] : []];
}

/** A path as it is after some moves. */
export function afterMoves(path: string, moves: readonly FolderMove[]): string {
  return moves.reduce(
    (now, { from, to }) => isWithin(now, from) ? join(to, relative(from, now)) : now,
    path,
  );
}

/** Where a missing folder is now, if it went along with the team. */
export function movedFolder(folder: string, moves: readonly FolderMove[]): string | undefined {
  const now = afterMoves(folder, moves);
  return isGone(folder) && !isGone(now) ? now : undefined;
}

/**
 * Whether the lines have most of the sessions that began in a team. One line that was copied from it
 * is too little, and a session that the team had itself copied says nothing about it.
 */
function hasMostSessions(
  store: Store,
  lines: readonly Member[],
  rows: readonly MemberRow[],
): boolean {
  const seeded = rows.filter(({ sessionId }) => sessionId !== null);
  const kept = seeded.filter((row) =>
    lines.some(({ provider, sessionId }) => {
      if (sessionId !== row.sessionId) return false;
      const first = sessionRow(store, provider, sessionId)?.memberId;
      return !first || memberById(store, first).team === row.team;
    })
  );
  return kept.length > seeded.length / 2;
}

function hasLocalMembers(lines: readonly Member[], rows: readonly MemberRow[]): boolean {
  const seeded = rows.filter((row) => row.localJson !== null);
  return seeded.length > 0 &&
    seeded.every((row) =>
      lines.some((line) =>
        isLocal(line) && line.alias === row.alias && line.provider === localSessionOf(row)?.provider
      )
    );
}

/** The teamfile may lie deep in the folder that was moved. */
function outermostMove(from: string, to: string): FolderMove {
  const parentMoved = basename(from) === basename(to) && isGone(dirname(from));
  return parentMoved ? outermostMove(dirname(from), dirname(to)) : { from, to };
}
