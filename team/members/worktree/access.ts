import { join } from "node:path";
import type { Grant } from "../../base/policy/mod.ts";
import { type Store, worktreeAround } from "../../base/store/mod.ts";

/** What a member needs, beyond its grant, to commit in its worktree. */
export function commitAccess(store: Store, grant: Grant): { writable: string[]; allow: string[] } {
  const worktree = grant.worktree && grant.access === "edit" && worktreeAround(store, grant.dir);
  if (!worktree) return { writable: [], allow: [] };
  // Not the repository's hooks and config, nor the user's own branches.
  const branches = `refs/heads/${worktree.branch.match(/^lmctl(-\d+)?(?=\/)/)?.[0] ?? "lmctl"}`;
  const shared = ["objects", branches, `logs/${branches}`];
  return {
    writable: [
      worktree.path,
      worktree.gitDir,
      ...shared.map((part) => join(worktree.commonDir, part)),
    ],
    allow: ["git add", "git commit"],
  };
}
