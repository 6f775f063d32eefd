import { changesBetween, patchBetween } from "../../base/git/mod.ts";
import { type InnerWork, innerWork, takeSnapshot, type Workspace } from "../../workspace/mod.ts";
import { type Position, positionOf } from "./position.ts";

/** All that a member has changed in its worktree, committed or not. */
export interface WorktreeDiff extends Position {
  files: string[];
  patch: string;
  /** What set-up made, and links that stand in for an ignored folder. A merge leaves them out. */
  leftOut: string[];
  /** Work that a merge would refuse. That in a submodule is in `files` and `patch` too. */
  inner: InnerWork[];
}

/** Compares a worktree with the user's checkout. Its files and index stay as they are. */
export async function diffWorktree(worktree: Workspace): Promise<WorktreeDiff> {
  const [position, snapshot] = await Promise.all([
    positionOf(worktree),
    takeSnapshot(worktree),
  ]);
  const [{ files }, patch, inner] = await Promise.all([
    changesBetween(worktree, position.base, snapshot.tree),
    patchBetween(worktree, position.base, snapshot.tree),
    innerWork(worktree, snapshot, position.base),
  ]);
  return {
    ...position,
    files: [...files, ...inner.flatMap((work) => work.files)],
    patch: [patch, ...inner.map((work) => work.patch)].filter(Boolean).join("\n"),
    leftOut: snapshot.leftOut,
    inner,
  };
}
