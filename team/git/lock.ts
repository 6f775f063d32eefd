import { join } from "node:path";
import { FileLock } from "../locks/mod.ts";
import { homeFolder } from "../platform/mod.ts";
import { sleep } from "../time.ts";

/** Waits to be the only one that adds a worktree or merges. git fails where it could wait. */
export async function lockRepositories(signal: AbortSignal): Promise<FileLock> {
  while (true) {
    const lock = FileLock.try(join(homeFolder("locks"), "git.lock"));
    if (lock) return lock;
    await sleep(20, signal);
  }
}
