/** Reads what the earlier releases recorded of their linked worktrees, which are taken over once. */
import { basename, dirname, join, resolve } from "node:path";
import { ifExists, onDisk } from "../../error.ts";
import { isWithin, namesInFolder, realPath, textIfExists } from "../platform/mod.ts";
import type { Move, WorkspaceState } from "./workspace_state.ts";

/** Format 2 kept this in a file beside the folder. Format 1 had only the first two, in the store. */
export interface LinkedWorktree extends
  Pick<
    WorkspaceState,
    "branch" | "checkout" | "unfinished" | "setupMade" | "setupChanged" | "conflicts" | "untoldTree"
  > {
  base?: string;
  setupMark?: string;
  /** Only a task's has this. */
  setUpFor?: string;
  pendingSync?: Move;
}

/** `stored` is its row in the store, if that still has one. */
export function findLinkedWorktree(
  path: string,
  stored?: Pick<LinkedWorktree, "branch" | "checkout">,
): LinkedWorktree | undefined {
  const file = `${path}.json`;
  const state: Partial<LinkedWorktree> = onDisk(
    `read ${file}`,
    () => JSON.parse(textIfExists(file) ?? "{}"),
  );
  const { branch, checkout } = state;
  const place = branch && checkout ? { branch, checkout } : stored ?? fromGitRecords(path);
  return place && { ...state, ...place };
}

/** The folder in a repository where git keeps its record of the linked worktree at a path. */
export function gitRecordOf(commonDir: string, path: string): string | undefined {
  const folder = join(commonDir, "worktrees");
  return namesInFolder(folder).map((name) => join(folder, name))
    .find((record) => pathIn(join(record, "gitdir")) === join(path, ".git"));
}

/** The path that one of git's pointer files holds. */
export function pathIn(file: string): string | undefined {
  const text = onDisk(
    `read ${file}`,
    () => ifExists(() => Deno.statSync(file).isFile ? Deno.readTextFileSync(file) : undefined),
  );
  return text && realPath(resolve(dirname(file), text.replace(/^gitdir: |\n$/g, "")));
}

/** The agent could change the `.git` file, so the repository must point back at the folder. */
function fromGitRecords(path: string): Pick<LinkedWorktree, "branch" | "checkout"> | undefined {
  const record = pathIn(join(path, ".git"));
  if (!record) return undefined;
  const commonDir = dirname(dirname(record));
  if (isWithin(commonDir, dirname(path)) || gitRecordOf(commonDir, path) !== record) return;
  const head = textIfExists(join(record, "HEAD"));
  const branch = head?.match(/^ref: refs\/heads\/(.+)/)?.[1];
  if (branch === undefined || basename(commonDir) !== ".git") return undefined;
  return { branch, checkout: dirname(commonDir) };
}
