import { dirname, join } from "node:path";
import { LmctlError } from "../../error.ts";
import { isGone, realPath, shortPath } from "../../base/platform/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { worktreeAround } from "../../base/store/mod.ts";
import { addressOf, memberFolder, type TeamMember } from "../../members/teamfile/mod.ts";
import { command } from "../../words.ts";
import { followMovedRepository, openWorktree } from "../../members/worktree/mod.ts";
import type { Workspace } from "../../workspace/mod.ts";

/** A member's worktree, ready for git. If it isn't, the error has the cause and the cure. */
export async function worktreeOf(caller: Caller, member: TeamMember): Promise<Workspace> {
  const { store } = caller.runtime;
  const known = worktreeAround(store, realPath(memberFolder(member.team, member.line)));
  const refresh = command("refresh", addressOf(member, caller.cwd));
  if (!known) {
    const seed = command("seed", shortPath(member.team, caller.cwd));
    const steps = [
      !member.line.worktree && "put worktree=yes on its line",
      (!member.line.worktree || !member.line.sessionId) && `run ${seed}`,
      member.line.sessionId && `run ${refresh}`,
    ];
    throw new LmctlError("invalid", `${member.alias} has no worktree`, {
      hint: steps.filter(Boolean).join(", then "),
    });
  }
  const worktree = await followMovedRepository(store, known, dirname(member.team));
  const { path, branch, checkout } = worktree;
  const opened = await openWorktree(store, worktree);
  if (opened) return opened;
  if (isGone(path) || !isGone(join(checkout, ".git"))) {
    throw new LmctlError("invalid", `${member.alias}'s worktree is gone: ${path}`, {
      hint: `${refresh} checks ${branch} out again`,
    });
  }
  throw new LmctlError("invalid", `${member.alias}'s repository is no longer at ${checkout}`, {
    hint: `its files are in ${path}; if the repository moved, run lmctl in its new place, or ` +
      `merge ${branch} there with git`,
  });
}
