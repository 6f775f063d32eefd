/** Fills a workspace's submodules from the user's checkout, with no network. */
import { join } from "node:path";
import { onDisk } from "../error.ts";
import {
  folderOf,
  git,
  gitDirIn,
  gitOutput,
  type GitPlace,
  scratchFolder,
} from "../base/git/mod.ts";
import { isGone } from "../base/platform/mod.ts";
import { NO_PUSH } from "./furnish.ts";

/** Fills the submodules of a folder that was just checked out, from those of `source`. */
export async function fillSubmodules(place: GitPlace, source: string): Promise<void> {
  const folder = folderOf(place);
  if (isGone(join(folder, ".gitmodules"))) return;
  const entries = await gitOutput(place, ["ls-files", "--stage", "-z"]);
  for (const [, commit, path] of entries.matchAll(/(?:^|\0)160000 (\w+) 0\t([^\0]+)/g)) {
    await fillSubmodule(join(folder, path), join(source, path), commit);
  }
}

/** It stays empty if the user's own is empty, or lacks the commit. */
export async function fillSubmodule(folder: string, source: string, commit: string): Promise<void> {
  // A sparse checkout may leave the folder out.
  if (isGone(folder) || !gitDirIn(source)) return;
  if (!(await git(source, ["cat-file", "-e", commit])).ok) return;
  // It is made elsewhere, since a half-filled submodule would look like the agent's work.
  using scratch = scratchFolder();
  const draft = join(scratch.path, "submodule");
  const clone = ["clone", "--quiet", "--no-checkout", `--config=remote.origin.pushurl=${NO_PUSH}`];
  // lmctl reads its refs as files.
  const env = { GIT_DEFAULT_REF_FORMAT: "files" };
  await gitOutput(source, [...clone, "--", source, draft], { env });
  await gitOutput(draft, ["checkout", "--quiet", "--detach", commit]);
  await fillSubmodules(draft, source);
  onDisk(`fill ${folder}`, () => Deno.renameSync(draft, folder));
}
