import { realPath } from "../base/platform/mod.ts";
import type { Caller } from "../programs/runtime/mod.ts";
import {
  memberById,
  type Store,
  type Worktree,
  worktreeAround,
  worktreesOfTeam,
} from "../base/store/mod.ts";
import { memberFolder, type Team } from "../members/teamfile/mod.ts";
import { diffWorktree, openWorktree } from "../members/worktree/mod.ts";

/** A worktree with unmerged work that no line of its team leads to, so `diff` can't show it. */
export interface LeftoverWork {
  alias: string;
  path: string;
  branch: string;
}

export async function leftoverWork(
  { runtime: { store } }: Caller,
  team: Team,
): Promise<LeftoverWork[]> {
  const used = team.members.map(({ line }) =>
    worktreeAround(store, realPath(memberFolder(team.path, line)))?.path
  );
  const found: LeftoverWork[] = [];
  for (const worktree of worktreesOfTeam(store, team.path)) {
    const { path, branch, memberId } = worktree;
    if (used.includes(path) || !await holdsWork(store, worktree).catch(() => false)) continue;
    found.push({ alias: memberById(store, memberId).alias, path, branch });
  }
  return found;
}

async function holdsWork(store: Store, known: Worktree): Promise<boolean> {
  const worktree = await openWorktree(store, known);
  if (!worktree) return false;
  const { files, inner, leftBehind } = await diffWorktree(worktree);
  return files.length + inner.length + leftBehind > 0;
}
