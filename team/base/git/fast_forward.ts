/** The one step that changes the user's checkout. */
import { dirname, join } from "node:path";
import { asError, ifExists, LmctlError, onDisk, reasonOf } from "../../error.ts";
import { shellWord, someOf } from "../../words.ts";
import { entryAt, isGone, removePath, undoIfKilled } from "../platform/mod.ts";
import { Backup, type KeptFiles, restoreFiles } from "./backup.ts";
import type { ChangedEntry } from "./changes.ts";
import { foldersAbove } from "./list_files.ts";
import { lockRepository } from "./lock.ts";
import { git, gitFailure, gitFields, gitOutput } from "./run_git.ts";
import { scratchFolder } from "./scratch.ts";

/** How to undo a merge whose lmctl has died. */
interface Undoing {
  checkout: string;
  /** The commit that the checkout was on. */
  from: string;
  files: KeptFiles;
}

/**
 * Moves the checkout on to a commit that holds its HEAD, and differs from it in `entries`. If that
 * fails, or is cut off because this process is killed, the checkout is left as it was.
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
  const from = await gitOutput(checkout, ["rev-parse", "HEAD"]);
  // Not beside the backup, where a member that may commit could name any file of the user's in it.
  using scratch = scratchFolder();
  const note = join(scratch.path, "merge.json");
  const undoing: Undoing = { checkout, from, files: backup.files };
  onDisk(`write ${note}`, () => Deno.writeTextFileSync(note, JSON.stringify(undoing)));
  using _undo = undoIfKilled(note);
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
    restoreFiles(backup.files);
  } catch (thrown) {
    const paths = entries.filter(({ status }) => status !== "A").map(({ path }) => shellWord(path));
    const restore = `git -C ${shellWord(checkout)} restore -s HEAD -SW -- ${paths.join(" ")}`;
    throw new LmctlError("storage", `${message}\nSome files are half merged: ${reasonOf(thrown)}`, {
      hint: `see that the disk has room, then run \`${restore}\``,
    });
  }
  throw new LmctlError(kind, message, { stopped, hint: `your checkout is unchanged; ${hint}` });
}

/** Puts back the files of a merge whose lmctl has died and whose git has ended, unless it got through. */
export async function undoKilledMerge(note: string): Promise<void> {
  const text = ifExists(() => Deno.readTextFileSync(note));
  if (text === undefined) return;
  const { checkout, from, files }: Undoing = JSON.parse(text);
  using _lock = await lockRepository(checkout);
  // A later merge has replaced the backup with its own.
  if (!isGone(files.folder)) {
    if (await gitOutput(checkout, ["rev-parse", "HEAD"]) === from) restoreFiles(files);
    removePath(dirname(files.folder));
  }
  removePath(dirname(note));
}

/** git spares untracked files, but overwrites an ignored one such as `.env` without a word. */
async function refuseToOverwrite(checkout: string, entries: ChangedEntry[]): Promise<void> {
  const added = new Set(entries.filter(({ status }) => status === "A").map(({ path }) => path));
  const inTheWay = [...new Set([...added].flatMap((path) => [...foldersAbove(path), path]))]
    .filter((path) => {
      const found = entryAt(join(checkout, path));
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
