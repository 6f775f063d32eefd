/** Work in a worktree that git would leave out of a merge without a word. */
import type { Worktree } from "../store/mod.ts";
import { git, gitOutput } from "./run_git.ts";

/** The new folders that are repositories but not submodules. git keeps a mere pointer to each. */
export async function innerRepositories(worktree: Worktree, base: string): Promise<string[]> {
  const added = ["diff-index", "--cached", "--diff-filter=A", "-z", base];
  const [untracked, staged, submodules] = await Promise.all([
    gitOutput(worktree, ["ls-files", "--others", "--exclude-standard", "-z"]),
    gitOutput(worktree, added),
    git(worktree, ["config", "--file", ".gitmodules", "-z", "--get-regexp", "\\.path$"]),
  ]);
  const pointers = [...staged.matchAll(/:\d+ (\d+) [^\0]*\0([^\0]*)\0/g)]
    .filter(([, mode, path]) => mode === "160000" && !submodules.stdout.includes(`\n${path}\0`))
    .map(([, , path]) => `${path}/`);
  return [...untracked.split("\0").filter((name) => name.endsWith("/")), ...pointers];
}

/** How many commits only the worktree's own branch has, since its member moved off it. */
export async function commitsLeftBehind(worktree: Worktree, merged: string): Promise<number> {
  const branch = `refs/heads/${worktree.branch}`;
  // A branch that was deleted prints nothing.
  const counted = await git(worktree, ["rev-list", "--count", branch, "--not", "HEAD", merged]);
  return Number(counted.stdout);
}
