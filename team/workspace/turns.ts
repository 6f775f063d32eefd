/** What a workspace needs around a turn in it. */
import { workspaceState } from "../base/store/mod.ts";
import { borrowsObjects } from "./furnish.ts";
import { setHead } from "./move.ts";
import { followCommits } from "./own_commits.ts";
import { ownFile } from "./own_repository.ts";
import { shareRefs } from "./shared_refs.ts";
import { takeSnapshot } from "./take_snapshot.ts";
import type { Workspace } from "./workspace.ts";

/**
 * Mends a `.git` that was removed or leads elsewhere, since a provider's sandbox opens what it leads
 * to. A member gets the user's branches as they are now.
 */
export async function beforeTurn(workspace: Workspace): Promise<void> {
  const isWhole = ownFile(workspace, "HEAD") && borrowsObjects(workspace);
  if (!isWhole) {
    const { tree } = await takeSnapshot(workspace);
    const { head } = workspace.mirror ? await followCommits(workspace) : workspaceState(workspace);
    await setHead(workspace, head, tree);
  }
  if (workspace.mirror || !isWhole) await shareRefs(workspace);
}

/** Has a member's branch follow its commits. If that fails, `diff` or `merge` will say why. */
export async function afterTurn(workspace: Workspace): Promise<void> {
  if (workspace.mirror) await followCommits(workspace).catch(() => {});
}
