/** The one step that changes the user's checkout. */
import { join } from "node:path";
import { asError, ifExists, LmctlError, reasonOf } from "../../error.ts";
import { shellWord, someOf } from "../../words.ts";
import { Backup } from "./backup.ts";
import type { ChangedEntry } from "./changes.ts";
import { foldersAbove } from "./list_files.ts";
import { git, gitFailure, gitFields, gitOutput } from "./run_git.ts";

/**
 * Moves the checkout on to a commit that holds its HEAD, and differs from it in `entries`. If that
 * fails, the checkout is left as it was.
 */
export async function fastForward(
  checkout: string,
  commit: string,
  entries: ChangedEntry[],
): Promise<void> {
  const gitDir = await gitOutput(checkout, ["rev-parse", "--absolute-git-dir"]);
  await refuseToOverwrite(checkout, entries);
  const files = entries.map(({ path }) => join(checkout, path));
  using backup = new Backup(join(gitDir, "lmctl-backup"), [...files, join(gitDir, "index")]);
  // Spelled out, since the user's git settings can change each.
  const plain = ["--ff-only", "--no-squash", "--no-autostash", "--no-verify-signatures"];
  const failure = await git(checkout, ["merge", "--quiet", ...plain, commit])
    .then((merged) => merged.ok ? undefined : gitFailure(checkout, "merge", merged), asError);
  // A git that was ended may have moved the branch already, which is its last step.
  if (!failure || await gitOutput(checkout, ["rev-parse", "HEAD"]).catch(() => "") === commit) {
    return;
  }
  const { kind, message, stopped, hint = "see to that, and merge again" } = failure;
  try {
    backup.restore();
  } catch (thrown) {
    const paths = entries.filter(({ status }) => status !== "A").map(({ path }) => shellWord(path));
    const restore = `git -C ${shellWord(checkout)} restore -s HEAD -SW -- ${paths.join(" ")}`;
    throw new LmctlError("storage", `${message}\nSome files are half merged: ${reasonOf(thrown)}`, {
      hint: `see that the disk has room, then run \`${restore}\``,
    });
  }
  throw new LmctlError(kind, message, { stopped, hint: `your checkout is unchanged; ${hint}` });
}

/** git spares untracked files, but overwrites an ignored one such as `.env` without a word. */
async function refuseToOverwrite(checkout: string, entries: ChangedEntry[]): Promise<void> {
  const added = new Set(entries.filter(({ status }) => status === "A").map(({ path }) => path));
  const inTheWay = [...new Set([...added].flatMap((path) => [...foldersAbove(path), path]))]
    .filter((path) => {
      const found = ifExists(() => Deno.lstatSync(join(checkout, path)));
      return found && (!found.isDirectory || added.has(path));
    }).map((path) => `:(literal)${path}`);
  if (inTheWay.length === 0) return;
  const untracked = await gitFields(checkout, ["ls-files", "--others", "-z", "--", ...inTheWay]);
  if (untracked.length === 0) return;
  throw new LmctlError(
    "invalid",
    `Merging would overwrite ${someOf(untracked)}, which git doesn't track in ${checkout}`,
    { hint: "move that away, or take it out of the branch, and merge again" },
  );
}
