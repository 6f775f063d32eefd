import { dirname, join } from "node:path";
import { ifExists, onDisk } from "../../error.ts";
import { realPath, removePath } from "../platform/mod.ts";

/**
 * Keeps files as they are now. git writes each file anew, so a second link to the old one keeps it,
 * and putting it back needs no room on a disk that has filled up.
 */
export class Backup {
  readonly #folder: string;
  /** Each file that existed, and where it is kept. */
  readonly #kept = new Map<string, string>();
  /** The outermost paths that didn't exist. */
  readonly #missing = new Set<string>();
  /** The paths that were folders, where git may put a file. */
  readonly #folders = new Set<string>();

  constructor(folder: string, paths: readonly string[]) {
    this.#folder = folder;
    onDisk(`keep a copy of your files in ${folder}`, () => {
      this[Symbol.dispose]();
      Deno.mkdirSync(folder);
      for (const path of paths) this.#keep(path);
    });
  }

  restore(): void {
    for (const path of [...this.#folders].filter(isReachable)) {
      if (ifExists(() => Deno.lstatSync(path).isDirectory) === false) Deno.removeSync(path);
    }
    for (const path of this.#missing) {
      if (isReachable(path)) removePath(path);
    }
    for (const [path, kept] of this.#kept) {
      const now = ifExists(() => Deno.lstatSync(path));
      if (now?.ino === Deno.lstatSync(kept).ino) continue;
      if (now) Deno.removeSync(path, { recursive: true });
      Deno.mkdirSync(dirname(path), { recursive: true });
      linkOrCopy(kept, path);
    }
  }

  [Symbol.dispose](): void {
    removePath(this.#folder);
  }

  #keep(path: string): void {
    // A path below a link isn't the checkout's own. The link itself is among the paths.
    if (!isReachable(path)) return;
    const found = ifExists(() => Deno.lstatSync(path));
    if (!found) {
      if (ifExists(() => Deno.lstatSync(dirname(path)))) this.#missing.add(path);
      else this.#keep(dirname(path));
    } else if (found.isDirectory) this.#folders.add(path);
    else {
      const kept = join(this.#folder, String(this.#kept.size));
      linkOrCopy(path, kept);
      this.#kept.set(path, kept);
    }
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
