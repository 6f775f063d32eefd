import { join, relative, resolve } from "node:path";
import type { Caller } from "../caller.ts";
import { checksum } from "../checksum.ts";
import { ifExists, LmctlError, onDisk } from "../error.ts";
import { git, gitOutput } from "../git.ts";
import { homeFolder, realPath } from "../home.ts";
import { saveWorktree, type Worktree, worktreeAround } from "../store/worktrees.ts";
import { teamName } from "../teamfile/file.ts";
import { lockRepositories } from "./lock.ts";

/** Whose worktree it is, and the folder of the user's checkout that it stands in for. */
export interface WorktreeOwner {
  /** The teamfile's real path. */
  team: string;
  alias: string;
  dir: string;
}

/**
 * The worktree on the branch `lmctl/<team>/<alias>`, made from the checkout's HEAD if there is
 * none yet, and the folder in it that matches `dir`. lmctl never deletes either.
 */
export async function ensureWorktree(
  caller: Caller,
  owner: WorktreeOwner,
): Promise<Worktree & { dir: string }> {
  const { store } = caller.runtime;
  const given = realPath(owner.dir);
  const current = worktreeAround(store, given);
  const checkout = current?.checkout ?? await checkoutOf(given, owner.alias);
  const [team, alias] = [teamName(owner.team), owner.alias].map(refName);
  const tag = checksum([checkout, owner.team, owner.alias].join("\n"));
  const path = current?.path ?? join(realPath(homeFolder("worktrees")), `${team}-${alias}-${tag}`);
  using _lock = await lockRepositories(caller.signal);
  let worktree = worktreeAround(store, path);
  if (!worktree || !ifExists(() => Deno.statSync(path))) {
    const branch = worktree?.branch ?? await freeBranch(checkout, `lmctl/${team}/${alias}`);
    saveWorktree(store, worktree = await addWorktree({ path, branch, checkout }));
  }
  const dir = current ? given : join(path, relative(checkout, given));
  onDisk(`create ${dir}`, () => Deno.mkdirSync(dir, { recursive: true }));
  return { ...worktree, dir };
}

async function addWorktree(wanted: Omit<Worktree, "gitDir" | "commonDir">): Promise<Worktree> {
  const { path, branch, checkout } = wanted;
  // --force takes back a folder that was deleted by hand, which git still has on its list.
  const where = await hasBranch(checkout, branch)
    ? ["--force", path, branch]
    : ["-b", branch, path];
  await gitOutput(checkout, ["worktree", "add", "--quiet", ...where]);
  const folders = await gitOutput(path, ["rev-parse", "--git-dir", "--git-common-dir"]);
  const [gitDir, commonDir] = folders.split("\n").map((folder) => realPath(resolve(path, folder)));
  return { ...wanted, gitDir, commonDir };
}

async function checkoutOf(dir: string, alias: string): Promise<string> {
  const found = await git(dir, ["rev-parse", "--show-toplevel", "HEAD"]).catch(() => undefined);
  if (found?.ok) return realPath(found.stdout.split("\n")[0]);
  throw new LmctlError("invalid", `Cannot make a worktree for ${alias} from ${dir}`, {
    hint: "that takes git, and a repository there with at least one commit",
  });
}

/** A branch of that name belongs to another team or to an earlier member, and may hold its work. */
async function freeBranch(checkout: string, name: string): Promise<string> {
  for (let n = 1;; n++) {
    const branch = n === 1 ? name : `${name}-${n}`;
    if (!await hasBranch(checkout, branch)) return branch;
  }
}

async function hasBranch(checkout: string, branch: string): Promise<boolean> {
  return (await git(checkout, ["show-ref", "--verify", "--quiet", `refs/heads/${branch}`])).ok;
}

function refName(name: string): string {
  return [...name.replace(/[^\p{L}\p{N}_-]+/gu, "-").replace(/^-|-$/g, "")].slice(0, 28).join("") ||
    "_";
}
