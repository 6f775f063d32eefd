/** Build caches are all that one check hands on to the next. */
import { basename, dirname, join } from "node:path";
import { entryAt, isFolder, realPath, removeFolder } from "../../base/platform/mod.ts";

/** The caches of common tools that write no CACHEDIR.TAG. */
const NAMED_CACHE =
  /(^|\/)(node_modules\/\.(cache|vite|vitest)|\.(next|nx|angular)\/cache|\.(turbo|gradle|parcel-cache|zig-cache))$/;
/** A new folder in one of these would be taken for an installed package. */
const AMONG_PACKAGES = /(^|\/)(node_modules|site-packages|\.git)(\/|$)/;
/** husky's set-up writes it, and the user's own takes its place before a hook runs. */
const HUSKY_FOLDER = /(^|\/)\.husky\/_$/;
const [TAG, VIRTUAL_ENV, CARGO] = ["CACHEDIR.TAG", "pyvenv.cfg", ".rustc_info.json"];

/** The names of all files that a `FileTest` is asked about. */
export const CACHE_SIGNS: readonly string[] = [TAG, VIRTUAL_ENV, CARGO];

/** Whether there is a plain file at a path. */
export type FileTest = (path: string) => boolean;

/** Whether a folder that a job has made stays. Set-up's output is guarded whatever its tag says. */
export function isKeptCache(
  path: string,
  { has, isInMade }: { has: FileTest; isInMade: boolean },
): boolean {
  return NAMED_CACHE.test(path) || (!isInMade && isTagged(path, has));
}

/** Whether a folder that set-up has made may change. cargo's every run writes to its own. */
export function isOutsideSetUp(path: string, has: FileTest): boolean {
  return NAMED_CACHE.test(path) || HUSKY_FOLDER.test(path) ||
    (basename(path) === "target" && isTagged(path, has) && has(join(path, CARGO)));
}

/** A virtual environment has a CACHEDIR.TAG too, and is no cache. */
function isTagged(path: string, has: FileTest): boolean {
  return !AMONG_PACKAGES.test(path) && has(join(path, TAG)) && !has(join(path, VIRTUAL_ENV));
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
        !entryAt(to);
      if (isFree) Deno.renameSync(join(shelf, String(at)), to);
    }
    await removeFolder(shelf);
  };
}

export function hasFile(...parts: string[]): boolean {
  try {
    return Deno.lstatSync(join(...parts)).isFile;
  } catch {
    return false;
  }
}
