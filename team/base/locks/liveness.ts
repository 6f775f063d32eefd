import { join } from "node:path";
import { ifExists, LmctlError } from "../../error.ts";
import { homeFolder, homePath, removePath } from "../platform/mod.ts";
import { FileLock } from "./file_lock.ts";

/**
 * Proof that this process is alive: a locked file, whose name it writes into the rows that it owns.
 * Observers probe this and never a member's lock, where a probe would look like a turn.
 */
export class Liveness {
  readonly owner: string = crypto.randomUUID();
  /** Files that last only as long as the process. */
  readonly folder: string = homeFolder("live", this.owner);
  readonly #lock = FileLock.try(join(this.folder, "lock"));

  constructor() {
    if (!this.#lock) throw new LmctlError("storage", `Cannot lock ${this.folder}`);
  }

  [Symbol.dispose](): void {
    this.#lock?.[Symbol.dispose]();
    removeOwnerFiles(this.owner);
  }
}

/** Whether the process that owns a row still runs. A row with no owner has none that does. */
export function isAlive(owner: string | null): boolean {
  if (owner === null) return false;
  using file = ifExists(() => Deno.openSync(homePath("live", owner, "lock")));
  return file ? !file.tryLockSync(false) : false;
}

/** Removes what a process that has ended left behind. */
export function removeOwnerFiles(owner: string): void {
  removePath(homePath("live", owner));
}
