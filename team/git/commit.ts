import { git, gitOutput, type GitPlace } from "./run_git.ts";

export interface NewCommit {
  tree: string;
  parents: readonly string[];
  message: string;
}

const OWN_IDENTITY = {
  GIT_AUTHOR_NAME: "lmctl",
  GIT_AUTHOR_EMAIL: "lmctl@localhost",
  GIT_COMMITTER_NAME: "lmctl",
  GIT_COMMITTER_EMAIL: "lmctl@localhost",
};

/** Makes a commit in the user's name, signed if their settings say so. No branch moves. */
export async function commitTree(place: GitPlace, commit: NewCommit): Promise<string> {
  const [env, sign] = await Promise.all([identity(place), signsCommits(place)]);
  return gitOutput(place, [...commitArguments(commit), sign ? "--gpg-sign" : "--no-gpg-sign"], {
    env,
    // git refuses a message with a NUL in it.
    input: `${commit.message.replaceAll("\0", "").trimEnd()}\n`,
    terminal: sign,
  });
}

/** Makes a commit that is only an input to a merge, and never gets onto a branch. */
export function scratchCommit(
  place: GitPlace,
  tree: string,
  parents: readonly string[],
): Promise<string> {
  const args = [...commitArguments({ tree, parents }), "--no-gpg-sign", "-m", "Work in progress"];
  return gitOutput(place, args, { env: OWN_IDENTITY });
}

export async function signsCommits(place: GitPlace): Promise<boolean> {
  return (await git(place, ["config", "--bool", "commit.gpgSign"])).stdout.trim() === "true";
}

/** Work must be committable on a machine where nobody has told git a name. */
export async function identity(place: GitPlace): Promise<Record<string, string>> {
  return (await git(place, ["var", "GIT_COMMITTER_IDENT"])).ok ? {} : OWN_IDENTITY;
}

function commitArguments({ tree, parents }: Omit<NewCommit, "message">): string[] {
  return ["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])];
}
