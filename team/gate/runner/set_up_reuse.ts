/** When what a set-up made can serve the next job, here or on another machine. */
import { basename, dirname } from "node:path";
import { type ChangedEntry, entriesBetween, SUBMODULE_MODE } from "../../base/git/mod.ts";
import { isDependencyFile } from "../../workspace/mod.ts";
import type { InputTest } from "./installs.ts";

/** What a set-up's output was made from. With no test, it serves only that commit. */
export interface MadeFrom {
  commit: string;
  isInput?: InputTest;
}

export async function isSetUpFor(
  top: string,
  madeFrom: MadeFrom | undefined,
  commit: string,
): Promise<boolean> {
  if (!madeFrom) return false;
  const { commit: from, isInput = () => true } = madeFrom;
  return !(await entriesBetween(top, from, commit)).some(isInput);
}

/** The next job gets the tracked files and `.git` anew, so set-up would have to change them again. */
export function isLasting(
  { isInput }: MadeFrom,
  changed: { files: readonly string[]; git: boolean },
): boolean {
  if (isInput) return changed.files.every(isDependencyFile);
  return changed.files.length === 0 && !changed.git;
}

/**
 * The folders that must be written and set up anew, which git wouldn't do: a submodule's, and those
 * whose line ends or filters change.
 */
export function staleFolders(changes: readonly ChangedEntry[]): string[] {
  return changes.flatMap(({ path, oldMode }) => {
    if (oldMode === SUBMODULE_MODE) return [path];
    return basename(path) === ".gitattributes" ? [dirname(path)] : [];
  });
}
