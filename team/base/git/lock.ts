import { join } from "node:path";
import { FileLock } from "../locks/mod.ts";
import { homeFolder } from "../platform/mod.ts";
import { sleep } from "../../time.ts";
import { repositoryAt } from "./repository.ts";

/** Waits to be the only one that merges into a repository, or names a new branch there. */
export async function lockRepository(checkout: string, signal?: AbortSignal): Promise<FileLock> {
  const { dev, ino } = Deno.statSync((await repositoryAt(checkout)).commonDir);
  return await waitForLock(join(homeFolder("locks"), `git-${dev}-${ino}.lock`), signal);
}

export async function waitForLock(path: string, signal?: AbortSignal): Promise<FileLock> {
  for (let pause = 2;; pause = Math.min(pause + 1, 50)) {
    const lock = FileLock.try(path);
    if (lock) return lock;
    await sleep(pause, signal);
  }
}
