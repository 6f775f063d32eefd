import { join } from "node:path";
import { findWorkspaceState, updateWorkspaceState, workspaceState } from "../base/store/mod.ts";
import { entryAt } from "../base/platform/mod.ts";
import { chunksOf } from "./left_out.ts";
import type { Workspace } from "./workspace.ts";

const MARKER = /\n(<{7,}|>{7,}) /;

/**
 * The files whose conflicts from a sync aren't resolved, given the workspace's snapshot. One without
 * markers, such as an image, stays open until the agent was told or someone changed a file.
 */
export async function openConflicts(workspace: Workspace, tree?: string): Promise<string[]> {
  const { conflicts = [], untoldTree } = workspaceState(workspace);
  if (untoldTree !== undefined && untoldTree === tree) return conflicts;
  return await withMarkers(workspace, conflicts);
}

/** What to tell an agent at the start of its turn, if a sync left it conflicts. */
export async function conflictNotice(workspace: Workspace): Promise<string | undefined> {
  const { conflicts = [], untoldTree } = workspaceState(workspace);
  const marked = await withMarkers(workspace, conflicts);
  const unmarked = untoldTree ? [...new Set(conflicts).difference(new Set(marked))] : [];
  const list = (paths: string[]): string => paths.map((path) => `\n- ${path}`).join("");
  return [
    marked.length > 0 &&
    `Other work was merged into your worktree, ${workspace.path}, and it conflicts with yours. ` +
      "These files hold both sides between conflict markers (<<<<<<< and >>>>>>>), yours first. " +
      "Resolve each conflict by editing the file, and remove the markers. You need no git " +
      `command for that.${list(marked)}`,
    unmarked.length > 0 &&
    "These files conflicted when other work was merged into your worktree, but hold no markers. " +
      "One side may have deleted or moved them, or they aren't text. See that each is as it " +
      `should be.${list(unmarked)}`,
  ].filter(Boolean).join("\n\n") || undefined;
}

/** Notes that the agent has had a turn with the notice. From now on only markers count. */
export function markConflictsTold(workspace: Workspace): void {
  if (!findWorkspaceState(workspace.path)?.untoldTree) return;
  updateWorkspaceState(workspace, { untoldTree: undefined });
}

export async function withMarkers(workspace: Workspace, paths: string[]): Promise<string[]> {
  const marked: string[] = [];
  for (const path of paths) if (await hasMarkers(join(workspace.path, path))) marked.push(path);
  return marked;
}

async function hasMarkers(file: string): Promise<boolean> {
  if (!entryAt(file)?.isFile) return false;
  const decoder = new TextDecoder("latin1");
  let text = "\n";
  for await (const chunk of chunksOf(file)) {
    // A marker may begin in one piece and end in the next.
    text = text.slice(-100) + decoder.decode(chunk);
    if (MARKER.test(text)) return true;
  }
  return false;
}
