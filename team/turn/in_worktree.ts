/** What only a turn in a worktree needs. Other turns are spared the loading of it. */
import { relative } from "node:path";
import type { Grant } from "../base/policy/mod.ts";
import { secretsInCopiedFiles } from "../gate/guards/mod.ts";
import { beforeTurn, conflictNotice, type Workspace } from "../workspace/mod.ts";
import type { PreparedTurn } from "./request.ts";

export { ensureWorktree, openWorktree } from "../members/worktree/mod.ts";
export { afterTurn } from "../workspace/mod.ts";

/** Readies a member's own worktree. One that only works in another's finds it as it is. */
export async function enterWorktree(
  worktree: Workspace,
  grant: Grant,
): Promise<Pick<PreparedTurn, "conflicts" | "copied">> {
  if (grant.worktree) await beforeTurn(worktree);
  const conflicts = grant.worktree ? await conflictNotice(worktree) : undefined;
  const folder = relative(worktree.path, grant.dir);
  const copied = await secretsInCopiedFiles(worktree.checkout, { copy: grant.copy, folder });
  return { conflicts, copied };
}
