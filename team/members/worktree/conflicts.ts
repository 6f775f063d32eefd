import { Buffer } from "node:buffer";
import { join } from "node:path";
import { ifExists } from "../../error.ts";
import { gitFields, gitOutput, nulSeparated } from "../../base/git/mod.ts";
import { updateWorktreeState, type Worktree, worktreeState } from "../../base/store/mod.ts";

const MARKER = /^(<{7,}|>{7,}) /m;

/**
 * The files whose conflicts from a sync aren't resolved, given the worktree's snapshot. One without
 * markers, such as an image, stays open until the member was told or someone changed a file.
 */
export function openConflicts(worktree: Worktree, tree: string | undefined): string[] {
  const { conflicts = [], untoldTree } = worktreeState(worktree);
  if (untoldTree !== undefined && untoldTree === tree) return conflicts;
  return conflicts.filter((path) => hasMarkers(join(worktree.path, path)));
}

/** Takes over the conflicts of a merge that was run with git, so that editing alone resolves them. */
export async function adoptConflicts(worktree: Worktree): Promise<void> {
  const options = { encoding: "latin1" } as const;
  const entries = await gitFields(worktree, ["ls-files", "--unmerged", "-z"], options);
  if (entries.length === 0) return;
  const names = entries.map((entry) => entry.slice(entry.indexOf("\t") + 1));
  const paths = names.map((name) => Buffer.from(name, "latin1").toString());
  const { conflicts = [] } = worktreeState(worktree);
  updateWorktreeState(worktree, { conflicts: [...new Set([...conflicts, ...paths])] });
  const add = ["update-index", "--add", "--remove", "-z", "--stdin"];
  await gitOutput(worktree, add, { ...options, input: nulSeparated(names) });
}

/** What to tell a member at the start of its turn, if a sync left it conflicts. */
export function conflictNotice(worktree: Worktree): string | undefined {
  const { conflicts = [], untoldTree } = worktreeState(worktree);
  const marked = conflicts.filter((path) => hasMarkers(join(worktree.path, path)));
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

function hasMarkers(file: string): boolean {
  return ifExists(() => Deno.lstatSync(file).isFile && MARKER.test(Deno.readTextFileSync(file))) ??
    false;
}
