/** Removes the private homes and package caches that confined commands no longer use. */
import { dirname, join } from "node:path";
import { isAlive } from "../../base/locks/mod.ts";
import { homePath, mayExist, removeFolderNow } from "../../base/platform/mod.ts";
import { allWorktrees, runningTurns, type Store } from "../../base/store/mod.ts";
import { ifExists, onDisk } from "../../error.ts";
import { packageCaches, privateHome } from "../../programs/sandbox/mod.ts";

/** Package managers add to their caches this far down, or nearer the top. */
const LEVELS = 4;

/** What a worktree's set-up has downloaded stays, as nothing would fetch it again. Gives how many go. */
export function pruneSandbox(
  store: Store,
  { before, dryRun }: { before: number; dryRun: boolean },
): number {
  // A check may be reading a cache that nothing has changed for months.
  const checkouts = foldersIn(homePath("checkouts"));
  if (checkouts.length > 0 || runningTurns(store).some(({ owner }) => isAlive(owner))) return 0;
  const needed = new Set(
    allWorktrees(store).filter(({ path }) => mayExist(path)).flatMap(({ path, checkout }) => [
      dirname(privateHome(path)),
      packageCaches(checkout, "members"),
    ]),
  );
  return onDisk(`clear ${homePath("sandbox")}`, () => {
    const homes = foldersIn(homePath("sandbox", "homes"));
    const caches = foldersIn(homePath("sandbox", "caches")).flatMap(foldersIn);
    const old = [...homes, ...caches]
      .filter((folder) => !needed.has(folder) && !hasChangedSince(folder, before, LEVELS));
    if (!dryRun) old.forEach(removeFolderNow);
    return old.length;
  });
}

function hasChangedSince(folder: string, moment: number, levels: number): boolean {
  return (Deno.lstatSync(folder).mtime?.getTime() ?? Infinity) >= moment ||
    (levels > 0 && foldersIn(folder).some((inner) => hasChangedSince(inner, moment, levels - 1)));
}

function foldersIn(folder: string): string[] {
  return (ifExists(() => [...Deno.readDirSync(folder)]) ?? [])
    .filter(({ isDirectory }) => isDirectory).map(({ name }) => join(folder, name));
}
