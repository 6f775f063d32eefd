import { dirname, join } from "node:path";
import { onDisk } from "../../error.ts";
import { entryAt, realPath, removePath } from "../platform/mod.ts";

/** What a backup holds. It is plain data, so that another process can put the files back. */
export interface KeptFiles {
  folder: string;
  /** Each file that existed, and where it is kept. */
  kept: [path: string, copy: string][];
  /** The outermost paths that didn't exist. */
  missing: string[];
  /** The paths that were folders, where git may put a file. */
  folders: string[];
}

/**
 * Keeps files as they are now. git writes each file anew, so a second link to the old one keeps it,
 * and putting it back needs no room on a disk that has filled up.
 */
export class Backup {
  readonly files: KeptFiles;

  /** It replaces any earlier backup in the folder, and uses none of that one's names. */
  constructor(folder: string, paths: readonly string[]) {
    this.files = { folder: join(folder, crypto.randomUUID()), kept: [], missing: [], folders: [] };
    onDisk(`keep a copy of your files in ${folder}`, () => {
      this[Symbol.dispose]();
      Deno.mkdirSync(this.files.folder, { recursive: true });
      for (const path of paths) this.#keep(path);
    });
  }

  [Symbol.dispose](): void {
    removePath(dirname(this.files.folder));
  }

  #keep(path: string): void {
    // A path below a link isn't the checkout's own. The link itself is among the paths.
    if (!isReachable(path)) return;
    const found = entryAt(path);
    if (!found) {
      if (entryAt(dirname(path))) this.files.missing.push(path);
      else this.#keep(dirname(path));
    } else if (found.isDirectory) this.files.folders.push(path);
    else {
      const kept = join(this.files.folder, String(this.files.kept.length));
      linkOrCopy(path, kept);
      this.files.kept.push([path, kept]);
    }
  }
}

/** Puts the files of a backup back, and removes those that it lacked. */
export function restoreFiles(files: KeptFiles): void {
  for (const path of files.folders.filter(isReachable)) {
    if (entryAt(path)?.isDirectory === false) Deno.removeSync(path);
  }
  for (const path of new Set(files.missing)) {
    if (isReachable(path)) removePath(path);
  }
  for (const [path, kept] of files.kept) {
    const now = entryAt(path);
    if (now?.ino === Deno.lstatSync(kept).ino) continue;
    if (now) Deno.removeSync(path, { recursive: true });
    Deno.mkdirSync(dirname(path), { recursive: true });
    linkOrCopy(kept, path);
  }
}

function isReachable(path: string): boolean {
  return realPath(dirname(path)) === dirname(path);
}

function linkOrCopy(from: string, to: string): void {
  if (Deno.lstatSync(from).isSymlink) return Deno.symlinkSync(Deno.readLinkSync(from), to);
  try {
    Deno.linkSync(from, to);
  } catch {
    // Some disks have no hard links, and the repository may be on another disk.
    Deno.copyFileSync(from, to);
  }
}
