import { dirname, join } from "node:path";
import { onDisk } from "../error.ts";
import {
  entriesBetween,
  foldersAbove,
  gitOutput,
  nulSeparated,
  scratchFolder,
  SUBMODULE_MODE,
} from "../base/git/mod.ts";
import { entryAt, realPath, removePath } from "../base/platform/mod.ts";
import { makeFolders } from "./own_repository.ts";
import { fillSubmodule } from "./submodules.ts";
import type { Workspace } from "./workspace.ts";

/**
 * Changes a workspace's files from one tree to another. Each is written elsewhere and then moved
 * into place, so that a crash or a full disk leaves no file half written.
 */
export async function writeFiles(
  workspace: Workspace,
  { from, to, onlyMissing }: { from: string; to: string; onlyMissing?: boolean },
): Promise<void> {
  const entries = (await entriesBetween(workspace, from, to)).filter(({ path }) =>
    !onlyMissing ||
    !(path.includes("\uFFFD") || entryAt(join(workspace.path, path)))
  );
  if (entries.length === 0) return;
  const files = entries.filter(({ status, mode }) => status !== "D" && mode !== SUBMODULE_MODE);
  using scratch = scratchFolder();
  const env = { GIT_INDEX_FILE: join(scratch.path, "index") };
  // Deno can't name a file whose name isn't UTF-8, so then git writes the files in place.
  if (entries.some(({ path }) => path.includes("\uFFFD"))) {
    await gitOutput(workspace, ["read-tree", from], { env });
    await gitOutput(workspace, ["read-tree", "--reset", "-u", from, to], { env });
    return;
  }
  const drafts = join(scratch.path, "files");
  if (files.length > 0) {
    const input = nulSeparated(files.map(({ path }) => path));
    await gitOutput(workspace, ["read-tree", to], { env });
    const write = ["checkout-index", `--prefix=${drafts}/`, "-z", "--stdin"];
    await gitOutput(workspace, write, { env, input });
  }
  onDisk(`update the files in ${workspace.path}`, () => {
    for (const { path, status, mode, oldMode } of entries) {
      if (status === "D" || [mode, oldMode].includes(SUBMODULE_MODE)) {
        removeFile(workspace.path, path);
      }
    }
    for (const { path, mode, status } of entries) {
      if (status === "D") continue;
      const target = join(workspace.path, path);
      makeFolders(workspace.path, mode === SUBMODULE_MODE ? `${path}/.git` : path);
      if (mode === SUBMODULE_MODE) continue;
      if (entryAt(target)?.isDirectory) {
        Deno.removeSync(target, { recursive: true });
      }
      Deno.renameSync(join(drafts, path), target);
    }
  });
  const submodules = entries.filter(({ mode }) => mode === SUBMODULE_MODE);
  for (const { path, id } of submodules) {
    await fillSubmodule(join(workspace.path, path), join(workspace.checkout, path), id);
  }
}

/** Removes a file or a submodule, and the folders that it leaves empty. */
function removeFile(top: string, path: string): void {
  const folder = dirname(join(top, path));
  if (realPath(folder) !== folder) return;
  removePath(join(top, path));
  for (const above of foldersAbove(path).reverse()) {
    try {
      Deno.removeSync(join(top, above));
    } catch {
      // It isn't empty. Listing it instead, for each of its files, would take quadratic time.
      return;
    }
  }
}
