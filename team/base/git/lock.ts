import { join } from "node:path";
import { FileLock } from "../locks/mod.ts";
import { homeFolder } from "../platform/mod.ts";
import { sleep } from "../../time.ts";
import { repositoryAt } from "./repository.ts";
import { GitWait } from "./slow_git.ts";

/** Waits to be the only one that merges into a repository, or names a new branch there. */
export async function lockRepository(checkout: string, signal?: AbortSignal): Promise<FileLock> {
  const { dev, ino } = Deno.statSync((await repositoryAt(checkout)).commonDir);
  const path = join(homeFolder("locks"), `git-${dev}-${ino}.lock`);
  return await waitForLock(path, `other work in ${checkout}`, signal);
}

/** `what` names the holder for a person, who is told of a long wait. */
export async function waitForLock(
  path: string,
  what: string,
  signal?: AbortSignal,
): Promise<FileLock> {
  const wait = new GitWait(() => `${what} to finish; \`lmctl status\` shows what runs`);
  for (let pause = 2;; pause = Math.min(pause + 1, 50)) {
    const lock = FileLock.try(path);
    if (lock) return lock;
    const reason = wait.look();
    if (reason !== undefined) throw reason;
    await sleep(pause, signal);
  }
}
