import { dirname, join } from "node:path";
import { ifExists, onDisk } from "../../error.ts";
import {
  entriesBetween,
  foldersAbove,
  gitOutput,
  nulSeparated,
  scratchFolder,
  snapshotWorktree,
  SUBMODULE_MODE,
} from "../../base/git/mod.ts";
import { realPath, removePath } from "../../base/platform/mod.ts";
import type { Worktree } from "../../base/store/mod.ts";
import { fillSubmodule } from "./submodules.ts";

/**
 * Changes a worktree's files from one tree to another. Each is written elsewhere and then moved
 * into place, so that a crash or a full disk leaves no file half written.
 */
export async function writeFiles(worktree: Worktree, from: string, to: string): Promise<void> {
  const entries = await entriesBetween(worktree, from, to);
  if (entries.length === 0) return;
  const files = entries.filter(({ status, mode }) => status !== "D" && mode !== SUBMODULE_MODE);
  using scratch = scratchFolder();
  const env = { GIT_INDEX_FILE: join(scratch.path, "index") };
  // Deno can't name a file whose name isn't UTF-8, so then git writes the files in place.
  if (entries.some(({ path }) => path.includes("\uFFFD"))) {
    await gitOutput(worktree, ["read-tree", from], { env });
    await gitOutput(worktree, ["read-tree", "--reset", "-u", from, to], { env });
    return;
  }
  const drafts = join(scratch.path, "files");
  if (files.length > 0) {
    const input = nulSeparated(files.map(({ path }) => path));
    await gitOutput(worktree, ["read-tree", to], { env });
    const write = ["checkout-index", `--prefix=${drafts}/`, "-z", "--stdin"];
    await gitOutput(worktree, write, { env, input });
  }
  onDisk(`update the files in ${worktree.path}`, () => {
    for (const { path, status, mode, oldMode } of entries) {
      if (status === "D" || [mode, oldMode].includes(SUBMODULE_MODE)) {
        removeFile(worktree.path, path);
      }
    }
    for (const { path, mode, status } of entries) {
      if (status === "D") continue;
      const target = join(worktree.path, path);
      makeFolders(worktree.path, mode === SUBMODULE_MODE ? `${path}/.git` : path);
      if (mode === SUBMODULE_MODE) continue;
      if (ifExists(() => Deno.lstatSync(target).isDirectory)) {
        Deno.removeSync(target, { recursive: true });
      }
      Deno.renameSync(join(drafts, path), target);
    }
  });
  const submodules = entries.filter(({ mode }) => mode === SUBMODULE_MODE);
  for (const { path, id } of submodules) {
    await fillSubmodule(join(worktree.path, path), join(worktree.checkout, path), id);
  }
}

/** Puts a worktree's files back to a snapshot. Ignored files and those of set-up stay. */
export async function restoreTree(worktree: Worktree, tree: string): Promise<void> {
  await writeFiles(worktree, (await snapshotWorktree(worktree)).tree, tree);
}

/** Makes the folders above a path. A link there could lead out of the worktree, so it goes. */
function makeFolders(top: string, path: string): void {
  for (const folder of foldersAbove(path).map((folder) => join(top, folder))) {
    const found = ifExists(() => Deno.lstatSync(folder));
    if (found?.isDirectory) continue;
    if (found) Deno.removeSync(folder);
    Deno.mkdirSync(folder);
  }
}

/** Removes a file or a submodule, and the folders that it leaves empty. */
function removeFile(top: string, path: string): void {
  const folder = dirname(join(top, path));
  if (realPath(folder) !== folder) return;
  removePath(join(top, path));
  for (const above of foldersAbove(path).reverse()) {
    if (ifExists(() => [...Deno.readDirSync(join(top, above))].length) !== 0) return;
    Deno.removeSync(join(top, above));
  }
}
