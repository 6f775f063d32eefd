import { join, relative, resolve } from "node:path";
import { checksum } from "../checksum.ts";
import { ifExists, LmctlError, onDisk } from "../error.ts";
import { git, gitOutput, lockRepositories } from "../git/mod.ts";
import { homeFolder, realPath } from "../platform/mod.ts";
import type { Caller } from "../runtime/mod.ts";
import {
  saveWorktree,
  type Store,
  type Worktree,
  worktreeAround,
  worktreesOfTeam,
} from "../store/mod.ts";
import { loadTeam, teamName } from "../teamfile/mod.ts";

/** Whose worktree it is, and the folder of the user's checkout that it stands in for. */
export interface WorktreeOwner {
  /** A flow's agent has none yet. */
  id?: number;
  /** The teamfile's real path. */
  team: string;
  alias: string;
  dir: string;
}

/**
 * A member's own worktree, and the folder in it that matches `dir`. If it has none yet, the branch
 * `lmctl/<team>/<alias>` is made from the checkout's HEAD. lmctl never deletes either.
 */
export async function ensureWorktree(
  caller: Caller,
  owner: WorktreeOwner,
): Promise<Worktree & { dir: string }> {
  const { store } = caller.runtime;
  const given = realPath(owner.dir);
  const named = worktreeAround(store, given);
  const checkout = named?.checkout ?? await checkoutOf(given, owner.alias);
  using _lock = await lockRepositories(caller.signal);
  const path = pathFor(store, owner, { checkout, named });
  let worktree = worktreeAround(store, path);
  if (!worktree || !ifExists(() => Deno.statSync(path))) {
    const branch = worktree?.branch ?? await freeBranch(checkout, `lmctl/${nameOf(owner, "/")}`);
    worktree = await addWorktree({ path, branch, checkout, memberId: null });
  }
  saveWorktree(store, { ...worktree, memberId: owner.id ?? worktree.memberId });
  const dir = join(path, relative(named?.path ?? checkout, given));
  onDisk(`create ${dir}`, () => Deno.mkdirSync(dir, { recursive: true }));
  return { ...worktree, dir };
}

/**
 * The worktree that the line names, or that the member had under any alias, or else a new one.
 * A copied line, or an alias that is used again, would lead to a teammate's.
 */
function pathFor(
  store: Store,
  owner: WorktreeOwner,
  { checkout, named }: { checkout: string; named?: Worktree },
): string {
  const known = owner.id === undefined ? [] : worktreesOfTeam(store, owner.team);
  const lines = known.length > 0 ? loadTeam(store, owner.team).members : [];
  const isRival = (id: number): boolean =>
    id !== owner.id && lines.some((mate) => mate.id === id && mate.line.worktree);
  const taken = known.filter(({ memberId }) => isRival(memberId)).map(({ path }) => path);
  if (named && !taken.includes(named.path)) return named.path;
  const own = known.find((other) => other.memberId === owner.id && other.checkout === checkout);
  if (own) return own.path;
  for (let n = 1;; n++) {
    const tag = checksum([checkout, owner.team, owner.alias, n].join("\n"));
    const path = join(realPath(homeFolder("worktrees")), `${nameOf(owner, "-")}-${tag}`);
    if (!taken.includes(path)) return path;
  }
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

function nameOf({ team, alias }: WorktreeOwner, separator: string): string {
  return [teamName(team), alias].map(refName).join(separator);
}

function refName(name: string): string {
  return [...name.replace(/[^\p{L}\p{N}_-]+/gu, "-").replace(/^-|-$/g, "")].slice(0, 28).join("") ||
    "_";
}
