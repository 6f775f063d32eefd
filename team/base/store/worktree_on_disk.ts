/** Reads a worktree back from the disk, for when the store that knew of it is lost. */
import { basename, dirname, join, relative, resolve } from "node:path";
import { ifExists, onDisk } from "../../error.ts";
import { homePath, isWithin, realPath } from "../platform/mod.ts";
import { worktreeState } from "./worktree_state.ts";

/** A git worktree that lmctl made. Its folders are kept here, where its member can't change them. */
export interface Worktree {
  path: string;
  branch: string;
  /** The user's checkout, which it was made from and is merged into. */
  checkout: string;
  gitDir: string;
  commonDir: string;
  /** The member that last started a session in it. */
  memberId: number | null;
}

/** The worktree of lmctl's that a real path lies in, going by its state file and git's records. */
export function worktreeOnDisk(dir: string): Worktree | undefined {
  const root = realPath(homePath("worktrees"));
  if (dir === root || !isWithin(dir, root)) return undefined;
  const path = join(root, relative(root, dir).split("/")[0]);
  const { unfinished, branch, checkout, gitDir, commonDir } = worktreeState({ path });
  if (unfinished === "checkout") return undefined;
  if (branch && checkout && gitDir && commonDir) {
    return { path, branch, checkout, gitDir, commonDir, memberId: null };
  }
  try {
    return fromGitRecords(path);
  } catch {
    // Without them it is a folder like any other.
    return undefined;
  }
}

/** The folders that a worktree's `.git` file leads to. Its member can change that file. */
export function gitFoldersOf(path: string): Pick<Worktree, "gitDir" | "commonDir"> {
  const gitDir = pathIn(join(path, ".git"));
  return { gitDir, commonDir: pathIn(join(gitDir, "commondir")) };
}

/** Whether git's record in `gitDir` is that of the worktree at `path`. */
export function isRecordOf(gitDir: string, path: string): boolean {
  const file = join(gitDir, "gitdir");
  return ifExists(() => Deno.statSync(file)) !== undefined && pathIn(file) === join(path, ".git");
}

/** The first release kept no state file. */
function fromGitRecords(path: string): Worktree | undefined {
  const { gitDir, commonDir } = gitFoldersOf(path);
  const isOutside = !isWithin(commonDir, dirname(path));
  if (!isOutside || dirname(dirname(gitDir)) !== commonDir || !isRecordOf(gitDir, path)) return;
  const branch = Deno.readTextFileSync(join(gitDir, "HEAD")).match(/^ref: refs\/heads\/(.+)/)?.[1];
  if (branch === undefined || basename(commonDir) !== ".git") return;
  return { path, branch, checkout: dirname(commonDir), gitDir, commonDir, memberId: null };
}

/** The path that one of git's pointer files holds. */
function pathIn(file: string): string {
  const text = onDisk(`read ${file}`, () => Deno.readTextFileSync(file));
  return realPath(resolve(dirname(file), text.replace(/^gitdir: |\n$/g, "")));
}
