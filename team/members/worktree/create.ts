/** Finds the workspace that is a member's own, and makes it if there is none. */
import { dirname, join, relative } from "node:path";
import { LmctlError, onDisk } from "../../error.ts";
import { branchTip, git, lockRepository, usableBranchName } from "../../base/git/mod.ts";
import { isGone, realPath } from "../../base/platform/mod.ts";
import {
  allWorktrees,
  forgetLinkedWorktree,
  moveCheckout,
  saveWorktreeMember,
  type Store,
  updateWorkspaceState,
  type Worktree,
  worktreeAround,
  worktreesOfTeam,
} from "../../base/store/mod.ts";
import { isUsersOwnSetUp } from "../../gate/runner/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import {
  createWorkspace,
  openWorkspace,
  refName,
  type SetUp,
  setUpWorkspace,
  takeOver,
  type Workspace,
  workspacePath,
} from "../../workspace/mod.ts";
import { loadTeam, teamName } from "../teamfile/mod.ts";
import { headOf } from "./position.ts";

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
 * Sets a member's own worktree up, and gives the folder in it that matches `dir`. If it has none
 * yet, it is made on the branch `lmctl/<team>/<alias>`, or on one with a name like it.
 */
export async function ensureWorktree(
  caller: Caller,
  owner: WorktreeOwner,
  { setup, copy, expose }: Partial<Pick<SetUp, "setup" | "copy" | "expose">> = {},
): Promise<string> {
  const { runtime: { store, liveness }, signal } = caller;
  const given = realPath(owner.dir);
  const around = worktreeAround(store, given);
  const named = around && await followMovedRepository(store, around, dirname(owner.team));
  const checkout = named?.checkout ?? await topOf(given, owner.alias);
  if (named && isGone(checkout)) {
    throw new LmctlError(
      "invalid",
      `Cannot take up the worktree ${named.path}: ${checkout} is gone`,
      {
        hint:
          "run lmctl in the repository's new place, or delete sessiondir= from the member's line",
      },
    );
  }
  let workspace: Workspace;
  {
    using _lock = await lockRepository(checkout, signal);
    const known = ownWorktree(store, owner, { checkout, named });
    workspace = (known && await openWorktree(store, known)) ??
      await addWorktree(store, owner, { checkout, known });
    updateWorkspaceState(workspace, { owner: { team: owner.team, alias: owner.alias } });
    if (owner.id !== undefined) saveWorktreeMember(store, workspace.path, owner.id);
  }
  const dir = join(workspace.path, relative(named?.path ?? checkout, given));
  const limits = { expose, isUsersOwn: isUsersOwnSetUp };
  await setUpWorkspace(workspace, { ...limits, dir, setup, copy, owner: liveness.owner, signal });
  onDisk(`create ${dir}`, () => Deno.mkdirSync(dir, { recursive: true }));
  return dir;
}

/** A worktree, ready for git. It is undefined if its folder or its repository is gone. */
export async function openWorktree(
  store: Store,
  { path, checkout, linked }: Worktree,
): Promise<Workspace | undefined> {
  if (isGone(path) || isGone(join(checkout, ".git"))) return undefined;
  if (linked) {
    await takeOver(path, linked);
    store.attempt(() => forgetLinkedWorktree(store, path));
  }
  return await openWorkspace(path);
}

/** The worktree that a real path lies in, ready for git. */
export async function openWorktreeAround(
  store: Store,
  dir: string,
): Promise<Workspace | undefined> {
  const worktree = worktreeAround(store, dir);
  return worktree && await openWorktree(store, worktree);
}

/** If a worktree's checkout was moved, and is now around `dir`, notes the new place. */
export async function followMovedRepository(
  store: Store,
  worktree: Worktree,
  dir: string,
): Promise<Worktree> {
  if (!isGone(worktree.checkout)) return worktree;
  const found = await git(dir, ["rev-parse", "--show-toplevel"]).catch(() => undefined);
  if (found?.ok) moveCheckout(worktree, realPath(found.stdout.replace(/\n$/, "")));
  return worktreeAround(store, worktree.path) ?? worktree;
}

/** The top of the user's checkout that a folder is in, or whose worktree it is in. */
export async function checkoutOf(store: Store, dir: string): Promise<string> {
  return worktreeAround(store, realPath(dir))?.checkout ?? await topOf(dir, "a task");
}

/**
 * The worktree that the line names, or that the member had under any alias, or that was made for its
 * alias. A copied line, or an alias that is used again, would lead to a teammate's.
 */
function ownWorktree(
  store: Store,
  { id, team, alias }: WorktreeOwner,
  { checkout, named }: { checkout: string; named?: Worktree },
): Worktree | undefined {
  const known = id === undefined ? [] : worktreesOfTeam(store, team);
  const lines = known.length > 0 ? loadTeam(store, team).members : [];
  const isRival = (other: number): boolean =>
    other !== id && lines.some((mate) => mate.id === other && mate.line.worktree);
  const taken = known.filter(({ memberId }) => isRival(memberId)).map(({ path }) => path);
  if (named && !taken.includes(named.path)) return named;
  return known.find((other) => other.memberId === id && other.checkout === checkout) ??
    allWorktrees(store).find((other) =>
      other.checkout === checkout && other.owner?.team === team && other.owner.alias === alias &&
      !taken.includes(other.path)
    );
}

/** One that is `known` has lost its folder, or was never finished. Its branch has its commits. */
async function addWorktree(
  store: Store,
  { team, alias }: WorktreeOwner,
  { checkout, known }: { checkout: string; known?: Worktree },
): Promise<Workspace> {
  const words = [teamName(team), alias];
  const path = known?.path ?? workspacePath(words, crypto.randomUUID().slice(0, 8));
  if (known?.linked) {
    await takeOver(path, known.linked);
    forgetLinkedWorktree(store, path);
  }
  const tip = known && await branchTip(checkout, known.branch);
  // A branch of that name belongs to another team or to an earlier member, and may hold its work.
  const branch = known && tip
    ? known.branch
    : await usableBranchName(checkout, ["lmctl", ...words].map(refName).join("/"), {
      unused: true,
    });
  const commit = tip ?? await headOf(checkout);
  return await createWorkspace({
    path,
    checkout,
    commit,
    branch,
    mirror: true,
    owner: { team, alias },
  });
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
