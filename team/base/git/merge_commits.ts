/** Merges that touch no file and move no branch. */
import { join } from "node:path";
import { ifExists } from "../../error.ts";
import type { Worktree } from "../store/mod.ts";
import { commitTree } from "./commit.ts";
import { git, gitFailure, gitOutput, type GitPlace } from "./run_git.ts";
import { scratchFolder } from "./scratch.ts";
import { snapshot } from "./snapshot.ts";

export interface MergedTree {
  /** Files that conflict are in it with their markers. */
  tree: string;
  conflicts: string[];
}

/** Two commits, and the last that they share. */
export interface Ancestry {
  ours: string;
  theirs: string;
  base?: string;
}

export async function ancestry(place: GitPlace, ours: string, theirs: string): Promise<Ancestry> {
  const lines = (await gitOutput(place, ["rev-parse", `${ours}...${theirs}`, "--"])).split("\n");
  return { theirs: lines[0], ours: lines[1], base: lines[2]?.match(/^\^(\w+)/)?.[1] };
}

export async function mergedTree(
  place: GitPlace,
  ours: string,
  theirs: string,
): Promise<MergedTree> {
  const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs];
  const merged = await git(place, args);
  const [tree, ...conflicts] = merged.stdout.split("\0").filter(Boolean);
  if (/^[0-9a-f]{40,}$/.test(tree ?? "")) {
    // Some conflicts between renamed folders belong to no one file.
    return { tree, conflicts: merged.ok || conflicts.length > 0 ? conflicts : ["."] };
  }
  if (!merged.stderr.startsWith("usage:")) throw gitFailure(place, args[0], merged);
  return mergedTreeOnOldGit(place, ours, theirs);
}

/** The commit that has both: one of the two if it holds the other, else a new merge commit. */
export async function mergeCommits(
  place: GitPlace,
  { ours, theirs, base }: Ancestry,
  message: string,
): Promise<{ commit?: string; conflicts: string[] }> {
  if (base === theirs) return { commit: ours, conflicts: [] };
  if (base === ours) return { commit: theirs, conflicts: [] };
  const { tree, conflicts } = await mergedTree(place, ours, theirs);
  if (conflicts.length > 0) return { conflicts };
  return { commit: await commitTree(place, { tree, parents: [ours, theirs], message }), conflicts };
}

/** The commit that a worktree is in the middle of merging, if any. */
export function openMerge({ gitDir }: Worktree): string | undefined {
  return ifExists(() => Deno.readTextFileSync(join(gitDir, "MERGE_HEAD")))?.match(/^[0-9a-f]+/)
    ?.[0];
}

/** Whether `commit` is `of`, or lies in its history. */
export async function isAncestor(place: GitPlace, commit: string, of: string): Promise<boolean> {
  const args = ["merge-base", "--is-ancestor", commit, of];
  const asked = await git(place, args);
  if (!asked.ok && /^(fatal|error):/m.test(asked.stderr)) throw gitFailure(place, args[0], asked);
  return asked.ok;
}

/** Before 2.38, git can merge only in a work tree, so it gets one that is thrown away. */
async function mergedTreeOnOldGit(
  place: GitPlace,
  ours: string,
  theirs: string,
): Promise<MergedTree> {
  using index = scratchFolder();
  using files = scratchFolder();
  const gitDir = await gitOutput(place, ["rev-parse", "--absolute-git-dir"]);
  const commonDir = typeof place === "string" ? undefined : place.commonDir;
  const repository = { GIT_DIR: gitDir, GIT_COMMON_DIR: commonDir, GIT_WORK_TREE: files.path };
  const env = { ...repository, GIT_INDEX_FILE: join(index.path, "index") };
  const bases = (await gitOutput(place, ["merge-base", "--all", ours, theirs])).split("\n");
  await gitOutput(files.path, ["read-tree", "--reset", "-u", "--no-sparse-checkout", ours], {
    env,
  });
  const args = ["merge-recursive", ...bases, "--", ours, theirs];
  const merged = await git(files.path, args, { env });
  const { tree, unmerged } = await snapshot(files.path, { index: env.GIT_INDEX_FILE, env });
  if (!merged.ok && unmerged.length === 0) throw gitFailure(place, args[0], merged);
  return { tree, conflicts: unmerged };
}
