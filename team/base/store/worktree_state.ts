/**
 * What lmctl has done in a worktree. It is a file beside the worktree, so that the member can't
 * change it and it outlives the store.
 */
import { ifExists, onDisk } from "../../error.ts";
import { replaceFile } from "../platform/mod.ts";

export interface WorktreeState {
  /** The step of making it that hasn't finished. No member has worked in it yet. */
  unfinished?: "checkout" | "setup";
  branch?: string;
  /** The user's checkout. */
  checkout?: string;
  gitDir?: string;
  commonDir?: string;
  /** The commit that it started from, or that was last brought into it. */
  base?: string;
  /** The mark of the processes of its set-up, while that runs. */
  setupMark?: string;
  /** The commit whose dependencies its set-up last installed, if it was given one to start from. */
  setUpFor?: string;
  /** The untracked files that set-up made or copied. */
  setupMade?: string[];
  setupChanged?: SetupChange[];
  /** A sync that has begun to change files. */
  pendingSync?: PendingSync;
  /** The files that conflicted in the last sync. */
  conflicts?: string[];
  /** The tree that the last sync left, until the member has been told of its conflicts. */
  untoldTree?: string;
}

/** A tracked file that set-up changed, such as a lockfile. */
export interface SetupChange {
  path: string;
  /** Its mode and object id in git, from before. */
  before: string;
  /** The fingerprint of what set-up left. */
  after: string;
}

export interface PendingSync {
  commit: string;
  /** The worktree's files before and after, as trees. */
  from: string;
  to: string;
  /** The worktree's HEAD before and after. */
  oldHead: string;
  head: string;
  /** Whether the merge stays open, because commits conflict. */
  open: boolean;
  conflicts: string[];
}

export function worktreeState({ path }: { path: string }): WorktreeState {
  const file = `${path}.json`;
  return onDisk(
    `read ${file}`,
    () => JSON.parse(ifExists(() => Deno.readTextFileSync(file)) ?? "{}"),
  );
}

export function updateWorktreeState(worktree: { path: string }, changes: WorktreeState): void {
  const state = { ...worktreeState(worktree), ...changes };
  replaceFile(`${worktree.path}.json`, JSON.stringify(state), 0o600);
}

export function removeWorktreeState({ path }: { path: string }): void {
  ifExists(() => Deno.removeSync(`${path}.json`));
}
