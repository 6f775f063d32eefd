/**
 * opencode 1.19.5 won't start beside a folder named `opencode.json`, and a teammate may start while
 * one holds that place. So where it is installed, an empty file holds the place in the user's own
 * folders, and a line in the repository's `info/exclude` hides that from git for as long.
 */
import { basename, dirname, join, relative } from "node:path";
import { findProgram, homePath, isWithin, realPath } from "../../base/platform/mod.ts";
import { look } from "./paths.ts";

/** Whether a place is held by such a file. An agent could have changed a workspace's `.git`. */
export function isHeldByEmptyFile(path: string): boolean {
  if (!isOpencodeConfig(path) || isWithin(path, realPath(homePath()))) return false;
  if (!findProgram("opencode") && !findProgram("lmplayer")) return false;
  return topOf(dirname(path)) === undefined || exclusionOf(path) !== undefined;
}

export function isOpencodeConfig(path: string): boolean {
  return /^opencode\.jsonc?$/.test(basename(path));
}

/** Adds or removes one copy of the line, so that each file made has its own. */
export function setExcluded(path: string, isExcluded: boolean): void {
  const exclusion = exclusionOf(path);
  if (!exclusion) return;
  using lock = Deno.openSync(exclusion.file);
  lock.lockSync(true);
  const { file, lines } = exclusion;
  if (isExcluded) return Deno.writeTextFileSync(file, lines, { append: true });
  // The user's own lines are kept byte for byte.
  const bytes = Deno.readFileSync(file);
  const at = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("").lastIndexOf(lines);
  if (at < 0) return;
  Deno.truncateSync(file, at);
  Deno.writeFileSync(file, bytes.subarray(at + lines.length), { append: true });
}

function exclusionOf(path: string): { file: string; lines: string } | undefined {
  const top = topOf(dirname(path));
  if (top === undefined) return undefined;
  const [name, file] = [relative(top, path), join(top, ".git/info/exclude")];
  const isPlain = look(join(top, ".git"))?.isDirectory && look(dirname(file))?.isDirectory &&
    look(file)?.isFile && /^[\w ./@+-]+$/.test(name);
  return isPlain ? { file, lines: `\n# While lmctl holds its place:\n/${name}\n` } : undefined;
}

/** An empty `.git` is only a placeholder. */
function topOf(dir: string): string | undefined {
  const dotGit = look(join(dir, ".git"));
  if (dotGit && (!dotGit.isDirectory || look(join(dir, ".git/HEAD")))) return dir;
  return dirname(dir) === dir ? undefined : topOf(dirname(dir));
}
