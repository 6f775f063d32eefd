import { ifExists, LmctlError } from "../../error.ts";
import { removePath } from "../platform/mod.ts";
import { sleep } from "../../time.ts";
import { foldersAbove } from "./list_files.ts";
import { git, gitFailure, gitOutput, type GitPlace } from "./run_git.ts";

/** A lock on a branch that is older than this was left by a git that was killed. */
const STALE_LOCK_MS = 5000;

/** The commit that a branch points at, if there is such a branch. */
export async function branchTip(place: GitPlace, branch: string): Promise<string | undefined> {
  const found = await git(place, ["show-ref", "--verify", "--hash", `refs/heads/${branch}`]);
  return found.ok ? found.stdout.trim() : undefined;
}

/** Moves a branch, but only if it is still at `from` (or doesn't exist, if that is undefined). */
export async function moveBranch(
  place: GitPlace,
  branch: string,
  { from, to }: { from: string | undefined; to: string },
): Promise<void> {
  await refuseCheckedOut(place, branch);
  await setRef(place, `refs/heads/${branch}`, { to, from: from ?? "" });
}

/** Points a ref at a commit. With `from` it must still be there, or if that is empty not exist. */
export async function setRef(
  place: GitPlace,
  ref: string,
  { to, from }: { to: string; from?: string },
): Promise<void> {
  const args = ["update-ref", "--no-deref", "-m", "lmctl", ref, to];
  if (from !== undefined) args.push(from);
  for (const began = Date.now();; await sleep(100)) {
    const moved = await git(place, args);
    if (moved.ok) return;
    const lock = moved.stderr.match(/Unable to create '(.+\.lock)': File exists/)?.[1];
    if (lock === undefined) throw gitFailure(place, args[0], moved);
    const lockedAt = ifExists(() => Deno.statSync(lock).mtime?.getTime()) ?? Date.now();
    if (Date.now() - Math.min(lockedAt, began) < STALE_LOCK_MS) continue;
    removePath(lock);
  }
}

/** Moving a branch that is checked out would make its files there look like changes. */
export async function refuseCheckedOut(place: GitPlace, branch: string): Promise<void> {
  const args = ["for-each-ref", "--format=%(refname) %(worktreepath)", `refs/heads/${branch}`];
  // git fails on a worktree that another git is just adding, so it is asked a second time.
  const listed = await gitOutput(place, args)
    .catch(() => sleep(200).then(() => gitOutput(place, args)));
  const start = `refs/heads/${branch} `;
  const folder = listed.startsWith(start) ? listed.slice(start.length) : "";
  if (folder === "") return;
  throw new LmctlError("invalid", `Cannot move ${branch}: it is checked out in ${folder}`, {
    hint: "switch to another branch there, or choose another with --into",
  });
}

/**
 * `name`, or one like it if git can't have that. Branches are files, so one named `lmctl` leaves
 * no room for `lmctl/team`. With `unused`, it is never the name of a branch that exists.
 */
export async function usableBranchName(
  place: GitPlace,
  name: string,
  { unused }: { unused: boolean },
): Promise<string> {
  const listed = await gitOutput(place, [
    "for-each-ref",
    "--format=%(refname:strip=2)",
    "refs/heads",
  ]);
  // On macOS, names that differ only in case are one file.
  const branches = new Set(listed.toLowerCase().split("\n"));
  const folders = new Set([...branches].flatMap(foldersAbove));
  return name.split("/").reduce((above, part, index, parts) => {
    for (let n = 1;; n++) {
      const path = `${above}${above && "/"}${part}${n === 1 ? "" : `-${n}`}`;
      const key = path.toLowerCase();
      const taken = index < parts.length - 1
        ? branches.has(key)
        : folders.has(key) || (unused && branches.has(key));
      if (!taken) return path;
    }
  }, "");
}
