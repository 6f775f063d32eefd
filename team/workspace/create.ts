/** Makes, finds and removes workspaces. Each can be repeated after a crash. */
import { join } from "node:path";
import { LmctlError, onDisk } from "../error.ts";
import {
  branchTip,
  git,
  gitFailure,
  isSparseCheckout,
  moveBranch,
  removeOldScratch,
  repositoryAt,
} from "../base/git/mod.ts";
import { isGone, removeFolder, removePath } from "../base/platform/mod.ts";
import {
  findLinkedWorktree,
  findWorkspaceState,
  privatePath,
  saveWorkspaceState,
  updateWorkspaceState,
  type WorkspaceState,
} from "../base/store/mod.ts";
import { removePrivateHome } from "../programs/sandbox/mod.ts";
import { ALTERNATES, borrowObjects, borrowsObjects, furnish } from "./furnish.ts";
import { hold, holdIfThere, releaseAll } from "./held_refs.ts";
import { handOverIndex } from "./own_index.ts";
import { ownFile, setOwnHead } from "./own_repository.ts";
import { endCutOffSetUp } from "./set_up.ts";
import { shareRefs } from "./shared_refs.ts";
import { fillSubmodules } from "./submodules.ts";
import { takeOver } from "./take_over.ts";
import { lockWorkspace, newId, type Workspace, workspaceOf } from "./workspace.ts";

export interface NewWorkspace {
  path: string;
  /** The top of the user's checkout. */
  checkout: string;
  /** The full id of the commit to start from. */
  commit: string;
  branch: string;
  /** Whether the user's repository has that branch too. If it exists, it must be at `commit`. */
  mirror?: boolean;
  owner?: WorkspaceState["owner"];
}

/** Checks a commit out in a new folder. A finished workspace at that path is given as it is. */
export async function createWorkspace(wanted: NewWorkspace): Promise<Workspace> {
  const { path, checkout, commit, branch, mirror = false, owner } = wanted;
  const repository = await repositoryAt(checkout);
  using _lock = await lockWorkspace({ path }, "create");
  const existing = await openWorkspace(path);
  if (existing) return existing;
  const earlier = await takeOver(path);
  // No agent has worked in a workspace whose making was cut short.
  if (earlier) await removeFolder(path);
  else if (!isGone(path)) {
    throw new LmctlError("invalid", `Cannot make a worktree at ${path}: something else is there`, {
      hint: "copy what you need from that folder, remove it, and try again",
    });
  }
  if (earlier?.ownsBranch && !earlier.mirror) await deleteBranch(earlier);
  removeOldScratch();
  const id = earlier?.id ?? newId(path);
  const state: WorkspaceState = {
    ...{ id, checkout, branch, mirror, owner },
    // A member's branch may hold what set-up once made, and that must still not be merged.
    ...mirror && earlier && { setupMade: earlier.setupMade },
    base: mirror && earlier && await holdIfThere({ id, repository }, earlier.base)
      ? earlier.base
      : commit,
    ...{ head: commit, unfinished: "checkout" },
    sparse: isSparseCheckout(repository),
  };
  saveWorkspaceState(path, state);
  const workspace = await workspaceOf(path, state);
  await hold(workspace, commit);
  if (mirror && await branchTip(checkout, branch) !== commit) {
    await moveBranch(checkout, branch, { from: undefined, to: commit });
  }
  await fill(workspace, state);
  updateWorkspaceState(workspace, {
    unfinished: "setup",
    mirrored: mirror ? commit : undefined,
    indexStamp: handOverIndex(workspace),
  });
  return workspace;
}

/** Undefined if the folder is gone, or was never finished. It takes a linked worktree over. */
export async function openWorkspace(path: string): Promise<Workspace | undefined> {
  const state = isGone(path) ? undefined : await takeOver(path);
  if (!state || state.unfinished === "checkout") return undefined;
  const workspace = await workspaceOf(path, state);
  // The user's repository may have moved.
  if (ownFile(workspace, ALTERNATES) && !borrowsObjects(workspace)) borrowObjects(workspace);
  return workspace;
}

/** From now on, what a crash leaves of a workspace isn't taken for an agent's work. */
export function giveUpWorkspace(path: string): void {
  updateWorkspaceState({ path }, { unfinished: "checkout" });
}

export function isGivenUp(path: string): boolean {
  const state = findWorkspaceState(path);
  return state ? state.unfinished === "checkout" : isGone(path);
}

/** Removes a workspace with all its files, its refs and its branch in the user's repository. */
export async function removeWorkspace(path: string): Promise<void> {
  const known = findWorkspaceState(path) ?? findLinkedWorktree(path);
  const hasRepository = known && !isGone(join(known.checkout, ".git"));
  const state = hasRepository ? await takeOver(path) : findWorkspaceState(path);
  if (state) {
    await endCutOffSetUp({ path });
    giveUpWorkspace(path);
  }
  removePrivateHome(path);
  await removeFolder(path);
  if (state && hasRepository) {
    await releaseAll(await workspaceOf(path, state));
    if (state.mirror || state.ownsBranch) await deleteBranch(state);
  }
  for (const own of [`${path}.json`, privatePath({ path })]) removePath(own);
}

async function fill(workspace: Workspace, { head, sparse }: WorkspaceState): Promise<void> {
  const { path, checkout, branch } = workspace;
  for (const name of ["index", "index.lock", "shared-refs"]) {
    removePath(privatePath(workspace, name));
  }
  onDisk(`create ${path}`, () => Deno.mkdirSync(path));
  const patterns = sparse ? ["-c", "core.sparseCheckout=true"] : [];
  const read = await git(workspace, [...patterns, "read-tree", "--reset", "-u", head]);
  if (!read.ok) throw gitFailure(workspace, "read-tree", read);
  await fillSubmodules(workspace, checkout);
  furnish(workspace);
  setOwnHead(workspace, { branch, commit: head, quit: false });
  await shareRefs(workspace);
}

async function deleteBranch({ checkout, branch }: WorkspaceState): Promise<void> {
  // git keeps a branch that the user has checked out somewhere, and that is right.
  const deleted = await git(checkout, ["branch", "--quiet", "-D", "--", branch]);
  const failure = deleted.ok ? undefined : gitFailure(checkout, "branch", deleted);
  // On a full disk the workspace stays on record, so that a later try removes its branch.
  if (failure?.kind === "storage") throw failure;
}
