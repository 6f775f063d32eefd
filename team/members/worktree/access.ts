import { join } from "node:path";
import type { Grant } from "../../base/policy/mod.ts";
import type { Workspace } from "../../workspace/mod.ts";

/** What a member needs, beyond its grant, to commit in its worktree. */
export function commitAccess(
  grant: Grant,
  worktree?: Workspace,
): { writable: string[]; allow: string[] } {
  if (!worktree || !grant.worktree || grant.access !== "edit") return { writable: [], allow: [] };
  // Some sandboxes keep a `.git` read-only unless it is named itself.
  const writable = [worktree.path, join(worktree.path, ".git")];
  return { writable, allow: ["git add", "git commit"] };
}
