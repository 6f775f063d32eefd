import { LmctlError } from "../error.ts";
import { git, gitOutput } from "../git.ts";

/** Commits all that is uncommitted in a worktree. Gives false if there was nothing. */
export async function commitAll(dir: string, message: string): Promise<boolean> {
  if (await gitOutput(dir, ["status", "--porcelain"]) === "") return false;
  if (await gitOutput(dir, ["ls-files", "--unmerged"]) !== "") {
    throw new LmctlError("invalid", `${dir} has conflicts that aren't resolved yet`, {
      hint: "resolve and commit them there first",
    });
  }
  await gitOutput(dir, ["add", "--all"]);
  await gitOutput(dir, ["commit", "--quiet", "--message", message], await identity(dir));
  return true;
}

/**
 * Merges a branch or commit into what `dir` has checked out. If files conflict, it gives their
 * names and leaves `dir` as it was.
 */
export async function mergeInto(dir: string, source: string): Promise<{ conflicts: string[] }> {
  if (await isMerging(dir)) {
    throw new LmctlError("invalid", `${dir} is in the middle of another merge`, {
      hint: "commit or abort that one first",
    });
  }
  // From git 2.38 a merge can be tried without touching a file. Before that, this prints nothing.
  const trial = await git(dir, [
    "merge-tree",
    "--write-tree",
    "--name-only",
    "--no-messages",
    "-z",
    "HEAD",
    source,
  ]);
  const foreseen = trial.stdout.split("\0").slice(1).filter(Boolean);
  if (foreseen.length > 0) return { conflicts: foreseen };
  try {
    await gitOutput(
      dir,
      ["merge", "--quiet", "--ff", "--no-edit", "--no-autostash", source],
      await identity(dir),
    );
    return { conflicts: [] };
  } catch (thrown) {
    if (!await isMerging(dir)) throw thrown;
    const unmerged = await gitOutput(dir, ["diff", "--name-only", "--diff-filter=U", "-z"]);
    await gitOutput(dir, ["merge", "--abort"]);
    if (unmerged === "") throw thrown;
    return { conflicts: unmerged.split("\0").filter(Boolean) };
  }
}

async function isMerging(dir: string): Promise<boolean> {
  return (await git(dir, ["rev-parse", "--quiet", "--verify", "MERGE_HEAD"])).ok;
}

/** Work must be committable on a machine where nobody has told git a name. */
async function identity(dir: string): Promise<Record<string, string>> {
  if ((await git(dir, ["var", "GIT_COMMITTER_IDENT"])).ok) return {};
  const [name, email] = ["lmctl", "lmctl@localhost"];
  return {
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: name,
    GIT_COMMITTER_EMAIL: email,
  };
}
