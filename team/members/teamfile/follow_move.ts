/** Takes along all that lmctl keeps about a team, once its file or folder has moved. */
import { LmctlError } from "../../error.ts";
import { isWithin } from "../../base/platform/mod.ts";
import type { Grant } from "../../base/policy/mod.ts";
import {
  allWorktrees,
  type FolderMove,
  forgetGrants,
  grantJson,
  isKnownTeam,
  keepGrants,
  membersOfTeam,
  moveCheckout,
  recordFolderMove,
  renameTeam,
  saveGrantJson,
  type Store,
} from "../../base/store/mod.ts";
import { readTeamfile } from "./file.ts";
import { afterMoves, findMove } from "./find_move.ts";

/** For a team that the store knows by this path, it costs one look-up. */
export function followMove(store: Store, path: string): void {
  if (isKnownTeam(store, path) || !canFollow(store, path)) return;
  store.transaction(() => {
    const move = findMove(store, path, readTeamfile(path).members);
    if (!move) return;
    renameTeam(store, move.from, path);
    if (move.maybeCopy) forgetGrants(store, path);
    else keepGrants(store, move.from, path);
    // When only the file moved, its grants keep their folders, since a member may have moved it.
    if (!move.folder) return;
    recordFolderMove(store, path, move.folder);
    moveGrants(store, path, move.folder);
    relinkWorktrees(store, move.folder);
  });
}

/** A file that can't be read is for the command itself to report. */
function canFollow(store: Store, path: string): boolean {
  try {
    return findMove(store, path, readTeamfile(path).members) !== undefined;
  } catch (thrown) {
    if (thrown instanceof LmctlError) return false;
    throw thrown;
  }
}

function moveGrants(store: Store, team: string, move: FolderMove): void {
  for (const { id } of membersOfTeam(store, team)) {
    const json = grantJson(store, id);
    if (json === undefined) continue;
    const grant: Grant = JSON.parse(json);
    for (const key of ["dir", "memory", "instructions"] as const) {
      const path = grant[key];
      if (path !== undefined) grant[key] = afterMoves(path, [move]);
    }
    saveGrantJson(store, id, JSON.stringify(grant));
  }
}

/** The worktrees stay where they are, and point at a repository that has moved. */
function relinkWorktrees(store: Store, move: FolderMove): void {
  for (const worktree of allWorktrees(store)) {
    if (!isWithin(worktree.checkout, move.from)) continue;
    moveCheckout(worktree, afterMoves(worktree.checkout, [move]));
  }
}
