/** Build caches are all that one check hands on to the next. */
import { dirname, join } from "node:path";
import { ifExists } from "../../error.ts";
import { isFolder, realPath } from "../../base/platform/mod.ts";
import { removeFolder } from "../../workspace/mod.ts";

/** The caches of common tools that write no CACHEDIR.TAG. */
const NAMED_CACHE =
  /(^|\/)(node_modules\/\.(cache|vite|vitest)|\.(next|nx|angular)\/cache|\.(turbo|gradle|parcel-cache|zig-cache))$/;
/** A new folder in one of these would be taken for an installed package. */
const AMONG_PACKAGES = /(^|\/)(node_modules|site-packages|\.git)(\/|$)/;

export function isNamedCache(path: string): boolean {
  return NAMED_CACHE.test(path);
}

/** Whether a folder has a CACHEDIR.TAG. A virtual environment has one too, and is no cache. */
export function isTaggedCache(top: string, path: string): boolean {
  return !AMONG_PACKAGES.test(path) && hasFile(top, path, "CACHEDIR.TAG") &&
    !hasFile(top, path, "pyvenv.cfg");
}

/** Set-up's output is guarded whatever its tag says, but cargo's every run writes to its folder. */
export function isCargoCache(top: string, path: string): boolean {
  return isTaggedCache(top, path) && hasFile(top, path, ".rustc_info.json");
}

/** Moves caches out of set-up's way, and gives the function that puts them back. */
export async function setAside(
  top: string,
  caches: readonly string[],
  shelf: string,
): Promise<() => Promise<void>> {
  await removeFolder(shelf);
  Deno.mkdirSync(shelf, { recursive: true });
  for (const [at, path] of caches.entries()) {
    Deno.chmodSync(join(top, path), 0o755);
    Deno.renameSync(join(top, path), join(shelf, String(at)));
  }
  return async () => {
    for (const [at, path] of caches.entries()) {
      const [to, parent] = [join(top, path), dirname(join(top, path))];
      const isFree = isFolder(parent) && realPath(parent) === parent &&
        !ifExists(() => Deno.lstatSync(to));
      if (isFree) Deno.renameSync(join(shelf, String(at)), to);
    }
    await removeFolder(shelf);
  };
}

function hasFile(...parts: string[]): boolean {
  try {
    return Deno.lstatSync(join(...parts)).isFile;
  } catch {
    return false;
  }
}
