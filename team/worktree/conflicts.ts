import { join } from "node:path";
import { ifExists } from "../error.ts";
import { updateWorktreeState, type Worktree, worktreeState } from "../store/mod.ts";

const MARKER = /^(<{7,}|>{7,}) /m;

/** The files that conflicted in the last sync, and still hold conflict markers. */
export function unresolvedConflicts(worktree: Worktree): Promise<string[]> {
  const { conflicts = [] } = worktreeState(worktree);
  return Promise.resolve(conflicts.filter((path) => hasMarkers(join(worktree.path, path))));
}

/** What to tell a member at the start of its turn, if a sync left it conflicts. */
export async function conflictNotice(worktree: Worktree): Promise<string | undefined> {
  const { conflicts = [], untoldTree } = worktreeState(worktree);
  const marked = await unresolvedConflicts(worktree);
  const unmarked = untoldTree ? conflicts.filter((path) => !marked.includes(path)) : [];
  const list = (paths: string[]): string => paths.map((path) => `\n- ${path}`).join("");
  return [
    marked.length > 0 &&
    `Other work was merged into your worktree, ${worktree.path}, and it conflicts with yours. ` +
      "These files hold both sides between conflict markers (<<<<<<< and >>>>>>>), yours first. " +
      "Resolve each conflict by editing the file, and remove the markers. You need no git " +
      `command for that.${list(marked)}`,
    unmarked.length > 0 &&
    "These files conflicted when other work was merged into your worktree, but hold no markers. " +
      "One side may have deleted or moved them, or they aren't text. See that each is as it " +
      `should be.${list(unmarked)}`,
  ].filter(Boolean).join("\n\n") || undefined;
}

/** Notes that the member has had a turn with the notice. From now on only markers count. */
export function markConflictsTold(worktree: Worktree): void {
  if (worktreeState(worktree).untoldTree) updateWorktreeState(worktree, { untoldTree: undefined });
}

export function hasMarkers(file: string): boolean {
  return ifExists(() => Deno.lstatSync(file).isFile && MARKER.test(Deno.readTextFileSync(file))) ??
    false;
}
