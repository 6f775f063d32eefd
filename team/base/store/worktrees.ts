/** Finds the workspaces of members, flows and tasks, with no git. The store knows only whose each is. */
import { join, relative } from "node:path";
import {
  homePath,
  isFolder,
  isGone,
  isWithin,
  namesInFolder,
  realPath,
  replaceFile,
  textIfExists,
} from "../platform/mod.ts";
import {
  findLinkedWorktree,
  gitRecordOf,
  type LinkedWorktree,
  pathIn,
} from "./linked_worktrees.ts";
import type { Store } from "./store.ts";
import {
  findWorkspaceState,
  updateWorkspaceState,
  type WorkspaceState,
} from "./workspace_state.ts";

/** A workspace that lmctl has a record of. Its folder or its repository may be gone. */
export interface Worktree extends Pick<WorkspaceState, "branch" | "checkout" | "owner"> {
  path: string;
  /** What an earlier release recorded, until the worktree is taken over. */
  linked?: LinkedWorktree;
}

/** The worktree that a real path lies in, even one that was made before the store was lost. */
export function worktreeAround(store: Store, dir: string): Worktree | undefined {
  const root = realPath(homePath("worktrees"));
  if (dir === root || !isWithin(dir, root)) return undefined;
  const path = join(root, relative(root, dir).split("/")[0]);
  const state = findWorkspaceState(path);
  if (state) return { path, branch: state.branch, checkout: state.checkout, owner: state.owner };
  const sql = "SELECT branch, checkout FROM linked_worktrees WHERE path = ?";
  const linked = findLinkedWorktree(path, store.get(sql, path));
  return linked && { path, branch: linked.branch, checkout: linked.checkout, linked };
}

export function allWorktrees(store: Store): Worktree[] {
  const root = realPath(homePath("worktrees"));
  const stored = store.all<{ path: string }>("SELECT path FROM linked_worktrees");
  const paths = new Set([
    ...namesInFolder(root).map((name) => join(root, name.replace(/\.(lmctl|json|lock)$/, ""))),
    ...stored.map(({ path }) => path),
  ]);
  return [...paths].sort().flatMap((path) => worktreeAround(store, path) ?? []);
}

/** The worktrees of everyone who was ever on a team, the one that was used last first. */
export function worktreesOfTeam(store: Store, team: string): (Worktree & { memberId: number })[] {
  const sql = `SELECT path, member_id AS memberId FROM worktrees
    WHERE member_id IN (SELECT id FROM members WHERE team = ?) ORDER BY rowid DESC`;
  return store.all<{ path: string; memberId: number }>(sql, team).flatMap(({ path, memberId }) => {
    const worktree = worktreeAround(store, path);
    return worktree ? [{ ...worktree, memberId }] : [];
  });
}

/** Notes the member that last started a session in a worktree. */
export function saveWorktreeMember(store: Store, path: string, memberId: number): void {
  store.run("INSERT OR REPLACE INTO worktrees VALUES (?, ?)", path, memberId);
}

export function forgetLinkedWorktree(store: Store, path: string): void {
  store.run("DELETE FROM linked_worktrees WHERE path = ?", path);
}

/** Notes that a worktree's repository has moved. A fresh clone isn't that one, and changes nothing. */
export function moveCheckout(worktree: Worktree, checkout: string): void {
  const { path, linked } = worktree;
  const dotGit = join(checkout, ".git");
  const gitDir = isFolder(dotGit) ? dotGit : pathIn(dotGit);
  if (!gitDir) return;
  const commonDir = pathIn(join(gitDir, "commondir")) ?? gitDir;
  const state = findWorkspaceState(path);
  if (state && (hasRefsOf(commonDir, state) || gitRecordOf(commonDir, path))) {
    updateWorkspaceState(worktree, { checkout });
  } else if (linked && gitRecordOf(commonDir, path)) {
    replaceFile(`${path}.json`, JSON.stringify({ ...linked, checkout }), 0o600);
  }
}

/** Whether a repository has a workspace's refs, as files, packed or in a reftable. */
function hasRefsOf(commonDir: string, { id }: WorkspaceState): boolean {
  if (!isGone(join(commonDir, "refs/lmctl/workspaces", id))) return true;
  const tables = namesInFolder(join(commonDir, "reftable"));
  // A reftable leaves out what a name has in common with the one before it.
  return ["packed-refs", ...tables.map((name) => `reftable/${name}`)].some((name) =>
    textIfExists(join(commonDir, name))?.includes(id.slice(-10))
  );
}
