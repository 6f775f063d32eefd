import { branchTip, gitOutput, removeOldScratch, usableBranchName } from "../../base/git/mod.ts";
import { removePath } from "../../base/platform/mod.ts";
import {
  gitFoldersOf,
  removeWorktreeState,
  updateWorktreeState,
  type Worktree,
  worktreeState,
} from "../../base/store/mod.ts";
import { fillSubmodules } from "./submodules.ts";

export interface NewWorktree {
  path: string;
  checkout: string;
  /** The branch that it had, if it existed before. */
  branch?: string;
  /** What a new branch should be called. */
  name: string;
  start?: string;
}

/** Has git check a worktree out. The caller holds the lock on repositories. */
export async function addWorktree(wanted: NewWorktree): Promise<Worktree> {
  const { path, checkout, start } = wanted;
  removeOldScratch();
  const state = worktreeState(wanted);
  // No member has worked in a worktree whose making was cut short.
  if (state.unfinished === "checkout") {
    removePath(path);
  }
  const earlier = wanted.branch ?? state.branch;
  const exists = earlier !== undefined && await branchTip(checkout, earlier) !== undefined;
  // A branch of that name belongs to another team or to an earlier member, and may hold its work.
  const branch = exists ? earlier : await usableBranchName(checkout, wanted.name, { unused: true });
  removeWorktreeState(wanted);
  updateWorktreeState(wanted, {
    unfinished: "checkout",
    branch,
    checkout,
    base: start,
    setUpFor: start,
  });
  // Twice --force takes back a folder that git still has on its list, even one left locked.
  const where = exists ? [path, branch] : ["--no-track", "-b", branch, path, start ?? "HEAD"];
  await gitOutput(checkout, ["worktree", "add", "--quiet", "--force", "--force", ...where]);
  const { gitDir, commonDir } = gitFoldersOf(path);
  await fillSubmodules(path, checkout);
  updateWorktreeState(wanted, { unfinished: "setup", gitDir, commonDir });
  return { path, branch, checkout, gitDir, commonDir, memberId: null };
}
