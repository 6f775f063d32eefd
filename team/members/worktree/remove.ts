import { join } from "node:path";
import { git, gitFailure, lockRepositories } from "../../base/git/mod.ts";
import { isGone, removePath } from "../../base/platform/mod.ts";
import {
  forgetWorktree,
  isRecordOf,
  removeWorktreeState,
  Store,
  type Worktree,
} from "../../base/store/mod.ts";

/** Removes a worktree with its branch and all its files. It can be repeated after a crash. */
export async function removeWorktree(store: Store, worktree: Worktree): Promise<void> {
  const { path, branch, checkout, gitDir } = worktree;
  // Dependencies make it large, and other work goes on meanwhile.
  await Deno.remove(path, { recursive: true }).catch(() => removePath(path));
  using _lock = await lockRepositories();
  // After a crash here, git may have given that folder's name to another worktree.
  if (isGone(join(gitDir, "gitdir")) || isRecordOf(gitDir, path)) removePath(gitDir);
  // git keeps a branch that the user has checked out somewhere, and that is right.
  const deleted = await git(checkout, ["branch", "--quiet", "-D", "--", branch]);
  const failure = deleted.ok ? undefined : gitFailure(checkout, "branch", deleted);
  // On a full disk the worktree stays on record, so that a later try removes its branch.
  if (failure?.kind === "storage") throw failure;
  removePath(`${path}.lock`);
  removeWorktreeState(worktree);
  forgetWorktree(store, path);
}
