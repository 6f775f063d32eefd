import { basename, dirname, join, relative } from "node:path";
import { checksum } from "../../checksum.ts";
import { ifExists, LmctlError, onDisk } from "../../error.ts";
import { git, lockRepositories } from "../../base/git/mod.ts";
import { homeFolder, homePath, isGone, realPath } from "../../base/platform/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import {
  saveWorktree,
  type Store,
  type Worktree,
  worktreeAround,
  worktreesOfTeam,
  worktreeState,
} from "../../base/store/mod.ts";
import { loadTeam, teamName } from "../teamfile/mod.ts";
import { addWorktree } from "./add.ts";
import { removeWorktree } from "./remove.ts";
import { followMovedRepository, registerAgain } from "./repair.ts";
import { endCutOffSetUp, type SetUp, setUpWorktree } from "./set_up.ts";

/** Whose worktree it is, and the folder of the user's checkout that it stands in for. */
export interface WorktreeOwner {
  /** A flow's agent has none yet. */
  id?: number;
  /** The teamfile's real path. */
  team: string;
  alias: string;
  dir: string;
}

export interface WorktreeOptions extends Omit<SetUp, "dir"> {
  /** The commit that a new worktree starts from. Default: the checkout's HEAD. */
  start?: string;
  /** A name for a new worktree's branch, which may be any text. It also tells worktrees apart. */
  branch?: string;
  /** The worktree that was made for `branch` earlier, when the team may have had another path. */
  earlier?: string | null;
}

/**
 * A member's own worktree, set up, and the folder in it that matches `dir`. If it has none yet, it
 * is made on the branch `lmctl/<team>/<alias>`, or on one with a name like it.
 */
export async function ensureWorktree(
  caller: Caller,
  owner: WorktreeOwner,
  options: WorktreeOptions = {},
): Promise<Worktree & { dir: string }> {
  const { store } = caller.runtime;
  const given = realPath(owner.dir);
  const around = worktreeAround(store, given);
  const named = around && await followMovedRepository(store, around, dirname(owner.team));
  const checkout = named?.checkout ?? await topOf(given, owner.alias);
  const fixedPath = options.branch && (earlierPath(store, checkout, options) ??
    newPath(options.branch.split("/").slice(-2), [checkout, owner.team, options.branch]));
  if (fixedPath) await removeIfOutdated(store, fixedPath, options.start);
  let worktree: Worktree | undefined;
  {
    using _lock = await lockRepositories(caller.signal);
    const path = fixedPath || pathFor(store, owner, { checkout, named });
    worktree = worktreeAround(store, path);
    if (!worktree || isGone(path) || worktreeState(worktree).unfinished === "checkout") {
      const parts = options.branch?.split("/") ?? ["lmctl", teamName(owner.team), owner.alias];
      const name = parts.map(refName).join("/");
      const { start } = options;
      worktree = await addWorktree({ path, checkout, branch: worktree?.branch, name, start });
    } else if (isGone(worktree.gitDir)) worktree = await registerAgain(worktree);
    saveWorktree(store, { ...worktree, memberId: owner.id ?? worktree.memberId });
  }
  const dir = join(worktree.path, relative(named?.path ?? checkout, given));
  onDisk(`create ${dir}`, () => Deno.mkdirSync(dir, { recursive: true }));
  await setUpWorktree(caller, worktree, { ...options, dir });
  return { ...worktree, dir };
}

/** The checkout of the worktree that was made for a named branch, even if it was only begun. */
export function checkoutOfBranch(branch: string): string | undefined {
  const folder = homePath("worktrees");
  const start = `${branch.split("/").slice(-2).map(refName).join("-")}-`;
  const entries = onDisk(`read ${folder}`, () => ifExists(() => [...Deno.readDirSync(folder)]));
  const state = entries?.find(({ name }) => name.startsWith(start) && name.endsWith(".json"));
  return state && worktreeState({ path: join(folder, basename(state.name, ".json")) }).checkout;
}

/** A set-up that never finished is tried again on the new start, which may hold its cure. */
async function removeIfOutdated(store: Store, path: string, start?: string): Promise<void> {
  const { unfinished, base } = worktreeState({ path });
  const worktree = unfinished === "setup" && start && start !== base && worktreeAround(store, path);
  if (!worktree) return;
  await endCutOffSetUp(worktree);
  await removeWorktree(store, worktree);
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
    const { team, alias } = owner;
    const path = newPath([teamName(team), alias], [checkout, team, alias, String(n)]);
    if (!taken.includes(path)) return path;
  }
}

function earlierPath(
  store: Store,
  checkout: string,
  { earlier }: WorktreeOptions,
): string | undefined {
  const worktree = earlier ? worktreeAround(store, earlier) : undefined;
  return worktree?.checkout === checkout ? worktree.path : undefined;
}

/** A folder with a name that people can read, and a tag that is the same for the same `keys`. */
function newPath(words: string[], keys: string[]): string {
  const name = [...words.map(refName), checksum(keys.join("\n"))].join("-");
  return join(realPath(homeFolder("worktrees")), name);
}

/** The top of the user's checkout that a folder is in, or whose worktree it is in. */
export async function checkoutOf(store: Store, dir: string): Promise<string> {
  return worktreeAround(store, realPath(dir))?.checkout ?? await topOf(dir, "a task");
}

async function topOf(dir: string, alias: string): Promise<string> {
  const found = await git(dir, ["rev-parse", "--show-toplevel", "HEAD"]).catch(() => undefined);
  if (found?.ok) return realPath(found.stdout.split("\n")[0]);
  const what = `Cannot make a worktree for ${alias} from ${dir}`;
  // Before it fails on `HEAD`, git prints the top of a repository that has no commit.
  if (found?.stdout.startsWith("/")) {
    throw new LmctlError("invalid", `${what}: the repository has no commit yet`, {
      hint: "commit the files that the work should start from",
    });
  }
  throw new LmctlError("invalid", what, {
    hint: "that takes git, and a repository there with at least one commit",
  });
}

/** Any text as one part of a branch's name. */
export function refName(name: string): string {
  return [...name.replace(/[^\p{L}\p{N}_-]+/gu, "-").replace(/^-|-$/g, "")].slice(0, 28).join("") ||
    "_";
}
