/** Merges that touch no file and move no branch. */
import { LmctlError } from "../../error.ts";
import { shellWord } from "../../words.ts";
import { commitTree, scratchCommit } from "./commit.ts";
import { oldGitError } from "./repository.ts";
import { git, gitFailure, gitOutput, type GitPlace, usersFolder } from "./run_git.ts";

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
  // A merge driver may be a script in the tree, and only the user's copy of it can be trusted.
  const merged = await git(usersFolder(place), args);
  const [tree, ...conflicts] = merged.stdout.split("\0").filter(Boolean);
  if (/^[0-9a-f]{40,}$/.test(tree ?? "")) {
    // Some conflicts between renamed folders belong to no one file.
    return { tree, conflicts: merged.ok || conflicts.length > 0 ? conflicts : ["."] };
  }
  if (merged.stderr.includes("unrelated histories")) await refuseShallow(usersFolder(place));
  throw merged.stderr.startsWith("usage:") ? oldGitError() : gitFailure(place, args[0], merged);
}

/** A tree with the changes from `base` to `commit`, and with nothing else that lies below that. */
export async function replayTree(
  checkout: string,
  { base, commit }: { base: string; commit: string },
  onto: string,
): Promise<MergedTree> {
  return await mergedTree(checkout, commit, await scratchCommit(checkout, onto, [base]));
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

/** Whether `commit` is `of`, or lies in its history. */
export async function isAncestor(place: GitPlace, commit: string, of: string): Promise<boolean> {
  const args = ["merge-base", "--is-ancestor", commit, of];
  const asked = await git(place, args);
  if (!asked.ok && /^(fatal|error):/m.test(asked.stderr)) throw gitFailure(place, args[0], asked);
  return asked.ok;
}

/** The last commit that the first of some commits shares with any of the others, if there is one. */
export async function mergeBase(
  checkout: string,
  commits: readonly string[],
): Promise<string | undefined> {
  const found = await git(checkout, ["merge-base", ...commits]);
  if (!found.ok && /^(fatal|error):/m.test(found.stderr)) {
    throw gitFailure(checkout, "merge-base", found);
  }
  return found.stdout.trim() || undefined;
}

/** For commits that seem to share no history. It throws if git may only have cut that off. */
export async function refuseShallow(checkout: string): Promise<void> {
  if (await gitOutput(checkout, ["rev-parse", "--is-shallow-repository"]) !== "true") return;
  throw new LmctlError(
    "invalid",
    `Cannot find where the work branched off: ${checkout} is a shallow clone, and lacks that history`,
    {
      hint: `run \`git -C ${
        shellWord(checkout)
      } fetch --unshallow\`, and try again; nothing is lost`,
    },
  );
}
