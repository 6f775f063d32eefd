/** Recognises a teamfile whose ids and folders were written in another checkout. */
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import { aliasKey, type Member } from "../../../grammar/teamfile.ts";
import { LmctlError } from "../../error.ts";
import { isGone, isWithin, realPath, shortPath } from "../../base/platform/mod.ts";
import {
  type FolderMove,
  memberById,
  sessionRow,
  type Store,
  worktreeAround,
} from "../../base/store/mod.ts";
import { command } from "../../words.ts";
import { memberFolder, readTeamfile } from "./file.ts";
import { afterMoves } from "./find_move.ts";

export interface Foreign {
  /** The teamfile that this one is a copy of. A colleague's isn't on this machine. */
  first?: string;
  /** The lines that would run in the other checkout, each with its folder in this one. */
  folders: Map<Member, string>;
}

/** The part of a folder's path that lies below a member's worktree. */
const IN_WORKTREE = /\/worktrees\/[^/]+(\/.*)?$/;

/** `lines` are as the file at the real path `path` has them. */
export function findForeign(
  store: Store | undefined,
  path: string,
  lines: readonly Member[],
): Foreign | undefined {
  const seeded = lines.filter((line) => line.sessionId && teamOfSession(store, line) !== path);
  if (seeded.length === 0) return undefined;
  // Every line is asked, since any of them may be borrowed from a third team or work elsewhere.
  const owners = seeded.flatMap((line) => teamOfSession(store, line) ?? []);
  const beside = seeded.flatMap((line) => foldersAround(memberFolder(path, line)))
    .map((folder) => join(folder, basename(path)));
  const first = [...new Set([...owners, ...beside])].find((other) =>
    !isGone(other) && realPath(other) !== path && isCopy(store, { path, lines }, other)
  );
  const folders = first === undefined
    ? missingFolders(store, path, seeded)
    : foldersInFirst(store, { path, lines: seeded }, realPath(first));
  return folders.size > 0 ? { first, folders } : undefined;
}

/** The teamfile for whose member a line's session first ran. */
export function teamOfSession(store: Store | undefined, line: Member): string | undefined {
  const id = store && line.sessionId && sessionRow(store, line.provider, line.sessionId)?.memberId;
  return store && id ? memberById(store, id)?.team : undefined;
}

/** One error for the whole file, with the two ways out. */
export function foreignError(path: string, { first, folders }: Foreign, cwd: string): LmctlError {
  const [line] = folders.keys();
  const there = memberFolder(path, line);
  const message = first === undefined
    ? `${path} was seeded elsewhere: its sessions aren't known here, and its sessiondir doesn't ` +
      `exist: ${there}`
    : `${path} is a copy of ${first}, and its members would run in that checkout`;
  const [file, mine] = [path, join(dirname(path), "mine.lmctl")].map((p) => shortPath(p, cwd));
  return new LmctlError("invalid", message, {
    hint: `${command("seed", "--local", file)} gives it sessions of its own; or write an ` +
      `unseeded copy with ${command("clone", file, mine)}`,
  });
}

interface Read {
  path: string;
  lines: readonly Member[];
}

/** A line that is copied into another team on purpose shares a session too, but little else. */
function isCopy(store: Store | undefined, { path, lines }: Read, other: string): boolean {
  const theirs = linesIfReadable(other);
  const isShared = (line: Member): boolean =>
    line.sessionId !== undefined && (teamOfSession(store, line) === other ||
      theirs.some(({ sessionId }) => sessionId === line.sessionId));
  const roster = (all: readonly Member[]): string =>
    all.map(({ alias }) => aliasKey(alias)).sort().join();
  const likenesses = [
    basename(path) === basename(other),
    roster(lines) === roster(theirs),
    lines.filter(isShared).length > 1,
  ];
  return lines.some(isShared) && likenesses.filter(Boolean).length >= 2;
}

/** A `sessiondir` outside the first checkout points there on purpose. */
function foldersInFirst(
  store: Store | undefined,
  { path, lines }: Read,
  first: string,
): Map<Member, string> {
  const moves = [
    { from: dirname(first), to: dirname(path) },
    { from: checkoutAround(first), to: checkoutAround(path) },
  ];
  return new Map(lines.flatMap((line) => {
    const folder = checkoutFolder(store, path, line);
    const move = moves.find(({ from, to }) =>
      isWithin(folder, from) && !(isWithin(to, from) && isWithin(folder, to))
    );
    return move ? [[line, afterMoves(folder, [move])]] : [];
  }));
}

/** The folder that a line names, or the one in the user's checkout that its worktree stands for. */
export function checkoutFolder(store: Store | undefined, path: string, line: Member): string {
  const folder = realPath(memberFolder(path, line));
  const worktree = store && line.worktree ? worktreeAround(store, folder) : undefined;
  return worktree ? join(worktree.checkout, relative(worktree.path, folder)) : folder;
}

/** With the other checkout out of sight, the outermost folder that the Lead is in stands for it. */
function missingFolders(
  store: Store | undefined,
  path: string,
  lines: readonly Member[],
): Map<Member, string> {
  const top = checkoutAround(path);
  const lost = lines.flatMap((line) => {
    const dir = line.sessionDir ?? "";
    const isLost = isAbsolute(dir) && isGone(dir) && !isWithin(dir, top) &&
      teamOfSession(store, line) === undefined && !(store && worktreeAround(store, dir));
    return isLost ? [{ line, dir, inWorktree: line.worktree && dir.match(IN_WORKTREE) }] : [];
  });
  const dirs = lost.filter(({ inWorktree }) => !inWorktree).map(({ dir }) => dir);
  const from = dirs.filter((dir) => isWithin(dirs[0], dir)).sort()[0] ?? top;
  const move: FolderMove = { from, to: basename(from) === basename(top) ? top : dirname(path) };
  return new Map(lost.map(({ line, dir, inWorktree }) => [
    line,
    inWorktree ? join(top, inWorktree[1] ?? "") : afterMoves(dir, [move]),
  ]));
}

/** The top of the git checkout that a teamfile is in, or else its own folder. */
export function checkoutAround(path: string): string {
  return foldersAround(dirname(path)).find((dir) => !isGone(join(dir, ".git"))) ?? dirname(path);
}

function foldersAround(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...foldersAround(dirname(folder))];
}

function linesIfReadable(path: string): Member[] {
  try {
    return readTeamfile(path).members;
  } catch (thrown) {
    if (thrown instanceof LmctlError) return [];
    throw thrown;
  }
}
