import { onDisk } from "../../error.ts";

/** An exclusive lock on a file or folder. The kernel frees it if this process dies. */
export class FileLock {
  #file?: Deno.FsFile;

  private constructor(file: Deno.FsFile) {
    this.#file = file;
  }

  /** Takes the lock on a file, which is created if need be, unless someone holds it. */
  static try(path: string): FileLock | undefined {
    return onDisk(`lock ${path}`, () => {
      const file = Deno.openSync(path, { write: true, create: true, mode: 0o600 });
      if (file.tryLockSync(true)) return new FileLock(file);
      file.close();
    });
  }

  /** Blocks until it has the lock on a folder. Hold it only for short work with no `await`. */
  static onFolder(path: string): FileLock {
    return onDisk(`lock ${path}`, () => {
      const folder = Deno.openSync(path);
      folder.lockSync(true);
      return new FileLock(folder);
    });
  }

  [Symbol.dispose](): void {
    // Closing alone would leave it held by a child that is between fork and exec.
    this.#file?.unlockSync();
    this.#file?.close();
    this.#file = undefined;
  }
}
