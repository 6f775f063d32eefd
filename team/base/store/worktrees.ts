import type { Store } from "./store.ts";
import { type Worktree, worktreeOnDisk } from "./worktree_on_disk.ts";

const SELECT = `SELECT path, branch, checkout, git_dir AS gitDir, common_dir AS commonDir,
  member_id AS memberId FROM worktrees`;

export function saveWorktree(store: Store, worktree: Worktree): void {
  const { path, branch, checkout, gitDir, commonDir, memberId } = worktree;
  const sql = "INSERT OR REPLACE INTO worktrees VALUES (?, ?, ?, ?, ?, ?)";
  store.run(sql, path, branch, checkout, gitDir, commonDir, memberId);
}

/** The worktree that a real path lies in, even one that was made before the store was lost. */
export function worktreeAround(store: Store, dir: string): Worktree | undefined {
  return store.get(`${SELECT} WHERE instr(? || '/', path || '/') = 1`, dir) ??
    worktreeOnDisk(dir);
}

/** The worktrees of everyone who was ever on a team, the one that was used last first. */
export function worktreesOfTeam(store: Store, team: string): (Worktree & { memberId: number })[] {
  const members = "SELECT id FROM members WHERE team = ?";
  return store.all(`${SELECT} WHERE member_id IN (${members}) ORDER BY rowid DESC`, team);
}

/** The worktrees that were made from a checkout in a folder, oldest first. */
export function worktreesFrom(store: Store, folder: string): Worktree[] {
  return store.all(`${SELECT} WHERE instr(checkout || '/', ? || '/') = 1 ORDER BY rowid`, folder);
}

export function forgetWorktree(store: Store, path: string): void {
  store.run("DELETE FROM worktrees WHERE path = ?", path);
}
