import { join } from "node:path";
import { LmctlError } from "../error.ts";
import { identity } from "./commit.ts";
import { folderOf, git, gitOutput, type GitPlace, STATUS } from "./run_git.ts";

/** Commits all that is uncommitted in a worktree. Gives false if there was nothing. */
export async function commitAll(place: GitPlace, message: string): Promise<boolean> {
  // A conflict that was resolved by keeping this side changes no file, but still needs its commit.
  if (await gitOutput(place, STATUS) === "" && !await isMerging(place)) return false;
  if (await gitOutput(place, ["ls-files", "--unmerged"]) !== "") {
    throw new LmctlError("invalid", `${folderOf(place)} has conflicts that aren't resolved yet`, {
      hint: "resolve and commit them there first",
    });
  }
  await gitOutput(place, ["add", "--all"]);
  await gitOutput(place, ["commit", "--quiet", "--message", message], {
    env: await identity(place),
  });
  return true;
}

/**
 * Merges a branch or commit into what `place` has checked out. If files conflict, it gives their
 * names and leaves `place` as it was.
 */
export async function mergeInto(place: GitPlace, source: string): Promise<{ conflicts: string[] }> {
  if (await isMerging(place)) {
    throw new LmctlError("invalid", `${folderOf(place)} is in the middle of another merge`, {
      hint: "commit or abort that one first",
    });
  }
  // From git 2.38 a merge can be tried without touching a file. Before that, this prints nothing.
  const trial = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"];
  const foreseen = names((await git(place, [...trial, "HEAD", source])).stdout).slice(1);
  if (foreseen.length > 0) return { conflicts: foreseen };
  await refuseToOverwrite(place, source);
  try {
    // Spelled out, since the user's git settings can change each.
    const plain = ["--ff", "--commit", "--no-squash", "--no-edit", "--no-autostash"];
    const merge = ["merge", "--quiet", ...plain, source];
    await gitOutput(place, merge, { env: await identity(place) });
    return { conflicts: [] };
  } catch (thrown) {
    if (!await isMerging(place)) throw thrown;
    const conflicts = names(
      await gitOutput(place, ["diff", "--name-only", "--diff-filter=U", "-z"]),
    );
    await gitOutput(place, ["merge", "--abort"]);
    if (conflicts.length === 0) throw thrown;
    return { conflicts };
  }
}

/** git spares untracked files, but overwrites an ignored one such as `.env` without a word. */
async function refuseToOverwrite(place: GitPlace, source: string): Promise<void> {
  const diff = ["diff", "--name-only", "--no-renames", "--diff-filter=A", "-z", `HEAD...${source}`];
  const added = names(await gitOutput(place, diff));
  const withFolders = new Set(
    added.flatMap((path) => path.split("/").map((_, i, parts) => parts.slice(0, i + 1).join("/"))),
  );
  const inTheWay: string[] = [];
  for (const path of withFolders) {
    const found = await Deno.lstat(join(folderOf(place), path)).catch(() => undefined);
    if (found && (!found.isDirectory || added.includes(path))) inTheWay.push(`:(literal)${path}`);
  }
  if (inTheWay.length === 0) return;
  const untracked = names(
    await gitOutput(place, ["ls-files", "--others", "-z", "--", ...inTheWay]),
  );
  if (untracked.length === 0) return;
  throw new LmctlError(
    "invalid",
    `Merging would overwrite ${untracked.join(", ")}, which git doesn't track in ${
      folderOf(place)
    }`,
    { hint: "move that away, or take it out of the branch, and merge again" },
  );
}

async function isMerging(place: GitPlace): Promise<boolean> {
  return (await git(place, ["rev-parse", "--quiet", "--verify", "MERGE_HEAD"])).ok;
}

function names(output: string): string[] {
  return output.split("\0").filter(Boolean);
}
