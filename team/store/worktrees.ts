import type { Store } from "./store.ts";

/** A git worktree that lmctl made. Its folders are kept here, where its member can't change them. */
export interface Worktree {
  path: string;
  branch: string;
  /** The user's checkout, which it was made from and is merged into. */
  checkout: string;
  gitDir: string;
  commonDir: string;
}

export function saveWorktree(store: Store, worktree: Worktree): void {
  const { path, branch, checkout, gitDir, commonDir } = worktree;
  const sql = "INSERT OR REPLACE INTO worktrees VALUES (?, ?, ?, ?, ?)";
  store.run(sql, path, branch, checkout, gitDir, commonDir);
}

/** The worktree that a real path lies in. */
export function worktreeAround(store: Store, dir: string): Worktree | undefined {
  return store.get(
    `SELECT path, branch, checkout, git_dir AS gitDir, common_dir AS commonDir FROM worktrees
     WHERE instr(? || '/', path || '/') = 1`,
    dir,
  );
}
