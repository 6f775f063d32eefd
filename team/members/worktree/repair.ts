/** Mends the links between a worktree and its repository. The member's files aren't touched. */
import { basename, join, resolve } from "node:path";
import { LmctlError } from "../../error.ts";
import { branchTip, git, gitOutput, scratchFolder } from "../../base/git/mod.ts";
import { isGone, realPath, replaceFile } from "../../base/platform/mod.ts";
import {
  gitFoldersOf,
  isRecordOf,
  saveWorktree,
  Store,
  updateWorktreeState,
  type Worktree,
} from "../../base/store/mod.ts";

/** If a worktree's checkout was moved, and is now around `dir`, notes the new place. */
export async function followMovedRepository(
  store: Store,
  worktree: Worktree,
  dir: string,
): Promise<Worktree> {
  if (!isGone(worktree.checkout) || isGone(worktree.path)) return worktree;
  const asked = ["rev-parse", "--show-toplevel", "--git-common-dir"];
  const found = await git(dir, asked).catch(() => undefined);
  if (!found?.ok) return worktree;
  const [checkout, commonDir] = found.stdout.split("\n").map((path) =>
    realPath(resolve(dir, path))
  );
  const gitDir = join(commonDir, "worktrees", basename(worktree.gitDir));
  if (!isRecordOf(gitDir, worktree.path)) return worktree;
  const moved = link({ ...worktree, checkout, gitDir, commonDir });
  saveWorktree(store, moved);
  return moved;
}

/** Puts a worktree that `git worktree prune` dropped back on git's list. */
export async function registerAgain(worktree: Worktree): Promise<Worktree> {
  const { path, branch, checkout } = worktree;
  if (isGone(checkout) || await branchTip(checkout, branch) === undefined) {
    const lost = isGone(checkout) ? checkout : `its branch ${branch}`;
    throw new LmctlError("invalid", `Cannot take up the worktree ${path}: ${lost} is gone`, {
      hint: "copy what you need from it, remove the folder, and try again",
    });
  }
  // git adds a worktree only in an empty folder, so the new record is then pointed at the old one.
  using scratch = scratchFolder();
  const empty = join(scratch.path, basename(path));
  await gitOutput(checkout, [
    "worktree",
    "add",
    "--quiet",
    "--force",
    "--no-checkout",
    empty,
    branch,
  ]);
  const added = { ...worktree, ...gitFoldersOf(empty) };
  await gitOutput({ ...added, path: empty }, ["reset", "--quiet", "--hard"]);
  return link(added);
}

function link(worktree: Worktree): Worktree {
  const { path, branch, checkout, gitDir, commonDir } = worktree;
  replaceFile(join(gitDir, "gitdir"), `${join(path, ".git")}\n`, 0o644);
  replaceFile(join(path, ".git"), `gitdir: ${gitDir}\n`, 0o644);
  updateWorktreeState(worktree, { branch, checkout, gitDir, commonDir });
  return worktree;
}
