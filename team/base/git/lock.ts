import { join } from "node:path";
import { FileLock } from "../locks/mod.ts";
import { homeFolder } from "../platform/mod.ts";
import { sleep } from "../../time.ts";

/** Waits to be the only one that adds a worktree or merges. git fails where it could wait. */
export function lockRepositories(signal?: AbortSignal): Promise<FileLock> {
  return waitForLock(join(homeFolder("locks"), "git.lock"), signal);
}

export async function waitForLock(path: string, signal?: AbortSignal): Promise<FileLock> {
  for (let pause = 2;; pause = Math.min(pause + 1, 50)) {
    const lock = FileLock.try(path);
    if (lock) return lock;
    await sleep(pause, signal);
  }
}
