/** Fills a worktree's submodules from the user's checkout, with no network. */
import { join } from "node:path";
import { onDisk } from "../../error.ts";
import { git, gitDirIn, gitOutput, scratchFolder } from "../../base/git/mod.ts";
import { isGone } from "../../base/platform/mod.ts";

/** Fills the submodules of a folder that was just checked out, from those of `source`. */
export async function fillSubmodules(folder: string, source: string): Promise<void> {
  if (isGone(join(folder, ".gitmodules"))) return;
  const entries = await gitOutput(folder, ["ls-files", "--stage", "-z"]);
  for (const [, commit, path] of entries.matchAll(/(?:^|\0)160000 (\w+) 0\t([^\0]+)/g)) {
    await fillSubmodule(join(folder, path), join(source, path), commit);
  }
}

/** It stays empty if the user's own is empty, or lacks the commit. */
export async function fillSubmodule(folder: string, source: string, commit: string): Promise<void> {
  // A sparse checkout may leave the folder out.
  if (isGone(folder) || !gitDirIn(source)) return;
  if (!(await git(source, ["cat-file", "-e", commit])).ok) return;
  // It is made elsewhere, since a half-filled submodule would look like the member's work.
  using scratch = scratchFolder();
  const draft = join(scratch.path, "submodule");
  await gitOutput(source, ["clone", "--quiet", "--no-checkout", "--", source, draft]);
  await gitOutput(draft, ["checkout", "--quiet", "--detach", commit]);
  await fillSubmodules(draft, source);
  onDisk(`fill ${folder}`, () => Deno.renameSync(draft, folder));
}
