import { git, gitOutput, STATUS } from "../git/mod.ts";
import { realPath } from "../platform/mod.ts";
import {
  memberById,
  type Store,
  type Worktree,
  worktreeAround,
  worktreesOfTeam,
} from "../store/mod.ts";
import { memberFolder, type Team } from "../teamfile/mod.ts";

/** A worktree with unmerged work that no line of its team leads to, so `diff` can't show it. */
export interface StrandedWork {
  alias: string;
  path: string;
  branch: string;
}

export async function strandedWork(store: Store, team: Team): Promise<StrandedWork[]> {
  const used = team.members.map(({ line }) =>
    worktreeAround(store, realPath(memberFolder(team.path, line)))?.path
  );
  const stranded: StrandedWork[] = [];
  for (const worktree of worktreesOfTeam(store, team.path)) {
    const { path, branch, memberId } = worktree;
    // Its folder or its repository may be gone.
    if (used.includes(path) || !await holdsWork(worktree).catch(() => false)) continue;
    stranded.push({ alias: memberById(store, memberId).alias, path, branch });
  }
  return stranded;
}

async function holdsWork(worktree: Worktree): Promise<boolean> {
  const merged = await gitOutput(worktree.checkout, ["rev-parse", "HEAD"]);
  const answers = await Promise.all([
    git(worktree, STATUS),
    ...["HEAD", worktree.branch].map((tip) =>
      git(worktree, ["rev-list", "-1", `${merged}..${tip}`])
    ),
  ]);
  return answers.some(({ stdout }) => stdout !== "");
}
