import { join } from "node:path";
import { ifExists, onDisk } from "../../error.ts";
import { homeFolder, removePath } from "../platform/mod.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

/** A folder that is removed after use. It is on the worktrees' disk, so files can move there. */
export function scratchFolder(): Disposable & { path: string } {
  const dir = homeFolder("worktrees", ".scratch");
  const path = onDisk(`write in ${dir}`, () => Deno.makeTempDirSync({ dir }));
  return {
    path,
    [Symbol.dispose]: () => removePath(path),
  };
}

/** Removes the scratch folders that processes left when they were killed. */
export function removeOldScratch(): void {
  const dir = homeFolder("worktrees", ".scratch");
  for (const { name } of Deno.readDirSync(dir)) {
    ifExists(() => {
      const age = Date.now() - (Deno.statSync(join(dir, name)).mtime?.getTime() ?? Date.now());
      if (age > DAY_MS) Deno.removeSync(join(dir, name), { recursive: true });
    });
  }
}
