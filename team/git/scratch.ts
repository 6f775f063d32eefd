import { ifExists, onDisk } from "../error.ts";
import { homeFolder } from "../platform/mod.ts";

/** A folder that is removed after use. It is on the worktrees' disk, so files can move there. */
export function scratchFolder(): Disposable & { path: string } {
  const dir = homeFolder("worktrees", ".scratch");
  const path = onDisk(`write in ${dir}`, () => Deno.makeTempDirSync({ dir }));
  return {
    path,
    [Symbol.dispose]: () => ifExists(() => Deno.removeSync(path, { recursive: true })),
  };
}
