import { LmctlError } from "../../error.ts";
import { git, gitFailure, gitOutput, type GitPlace, usersFolder } from "./run_git.ts";
import { lendTerminal } from "./terminal.ts";

export interface NewCommit {
  tree: string;
  parents: readonly string[];
  message: string;
  /** It is the user, now, unless this copies another commit. */
  author?: Author;
}

export interface Author {
  name: string;
  email: string;
  date: string;
}

interface CommitSettings {
  env: Record<string, string>;
  sign: boolean;
  committer: string;
  signOff: boolean;
  readAt: number;
}

export const SCRATCH_MESSAGE = "Work in progress";

const OWN_IDENTITY = {
  GIT_AUTHOR_NAME: "lmctl",
  GIT_AUTHOR_EMAIL: "lmctl@localhost",
  GIT_COMMITTER_NAME: "lmctl",
  GIT_COMMITTER_EMAIL: "lmctl@localhost",
};

/** Tasks land in quick succession, so a repository's settings are kept for this long. */
const SETTINGS_KEPT_MS = 10_000;
const settings = new Map<string, CommitSettings>();

/** Makes a commit in the user's name, signed if their settings say so. No branch moves. */
export async function commitTree(from: GitPlace, commit: NewCommit): Promise<string> {
  const place = usersFolder(from);
  const { env: identity, sign } = await settingsOf(place);
  const { name, email, date } = commit.author ?? {};
  const author = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
  const env = name ? { ...identity, ...author } : identity;
  const args = [...commitArguments(commit), sign ? "--gpg-sign" : "--no-gpg-sign"];
  // git refuses a message with a NUL in it.
  const input = `${commit.message.replaceAll("\0", "").trimEnd()}\n`;
  if (!sign) return gitOutput(place, args, { env, input });
  const signed = await lendTerminal(() => git(place, args, { env, input, terminal: true }));
  if (signed.ok) return signed.stdout.trim();
  const { kind, message, hint } = gitFailure(place, args[0], signed);
  throw new LmctlError(kind, `Cannot sign a commit, which commit.gpgSign asks for: ${message}`, {
    hint: hint ?? "with no terminal to ask for a passphrase, unlock the key in your gpg-agent " +
        "or ssh-agent first; or turn commit.gpgSign off",
  });
}

/** Fails if commits are to be signed and can't be. Call it before anything is paid for. */
export async function checkSigning(place: GitPlace): Promise<void> {
  if (!(await settingsOf(usersFolder(place))).sign) return;
  await commitTree(place, { tree: "HEAD^{tree}", parents: [], message: "Try signing" });
}

/** Who commits, as `Name <address>`, and whether `format.signOff` asks for their sign-off. */
export async function committerOf(
  place: GitPlace,
): Promise<Pick<CommitSettings, "committer" | "signOff">> {
  const { committer, signOff } = await settingsOf(usersFolder(place));
  return { committer, signOff };
}

export function treeOf(place: GitPlace, commit: string): Promise<string> {
  return gitOutput(place, ["rev-parse", "--verify", `${commit}^{tree}`]);
}

/** Makes a commit that is only an input to a merge, and never gets onto a branch. */
export function scratchCommit(
  place: GitPlace,
  tree: string,
  parents: readonly string[],
): Promise<string> {
  const args = [...commitArguments({ tree, parents }), "--no-gpg-sign", "-m", SCRATCH_MESSAGE];
  return gitOutput(place, args, { env: OWN_IDENTITY });
}

async function settingsOf(place: string): Promise<CommitSettings> {
  const kept = settings.get(place);
  if (kept && Date.now() - kept.readAt < SETTINGS_KEPT_MS) return kept;
  const [identity, signing, signingOff] = await Promise.all([
    git(place, ["var", "GIT_COMMITTER_IDENT"]),
    git(place, ["config", "--bool", "commit.gpgSign"]),
    git(place, ["config", "--bool", "format.signOff"]),
  ]);
  // Work must be committable on a machine where nobody has told git a name.
  const env = identity.ok ? {} : OWN_IDENTITY;
  const read = {
    env,
    sign: signing.stdout.trim() === "true",
    committer: identity.stdout.match(/^.*>/)?.[0] ?? "lmctl <lmctl@localhost>",
    signOff: signingOff.stdout.trim() === "true",
    readAt: Date.now(),
  };
  settings.set(place, read);
  return read;
}

function commitArguments({ tree, parents }: Omit<NewCommit, "message">): string[] {
  return ["commit-tree", tree, ...parents.flatMap((parent) => ["-p", parent])];
}
