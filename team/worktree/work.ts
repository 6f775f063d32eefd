/** A member's work in its worktree: looking at it, and bringing it home. */
import { join } from "node:path";
import type { Caller } from "../caller.ts";
import { ifExists, LmctlError } from "../error.ts";
import { gitOutput, type GitPlace } from "../git.ts";
import { isWithin, realPath } from "../home.ts";
import { type Worktree, worktreeAround } from "../store/worktrees.ts";
import { addressOf } from "../teamfile/address.ts";
import { memberFolder } from "../teamfile/file.ts";
import type { TeamMember } from "../teamfile/team.ts";
import { claimMember } from "../turn/claim.ts";
import { command } from "../words.ts";
import { lockRepositories } from "./lock.ts";
import { commitAll, mergeInto } from "./merge.ts";

export interface Work {
  worktree: Worktree;
  /** The last commit that it shares with the user's checkout. */
  base: string;
  files: string[];
  patch: string;
}

export interface Merge {
  worktree: Worktree;
  /** The branch that the user's checkout is on. */
  into: string;
  /** How many commits the checkout lacked. */
  commits: number;
  conflicts: string[];
}

/** All that a member has changed, committed or not. Its worktree and index stay as they are. */
export async function workOf(caller: Caller, member: TeamMember): Promise<Work> {
  const worktree = worktreeOf(caller, member);
  const { checkout, gitDir } = worktree;
  const base = await gitOutput(worktree, ["merge-base", "HEAD", await headOf(checkout)]);
  const env = { GIT_INDEX_FILE: join(caller.runtime.liveness.folder, crypto.randomUUID()) };
  const index = join(gitDir, "index");
  const written = (await Deno.stat(index)).mtime ?? 0;
  await Deno.copyFile(index, env.GIT_INDEX_FILE);
  try {
    // git reads a file again if it changed in the same second as the index, so that time must stay.
    await Deno.utime(env.GIT_INDEX_FILE, written, written);
    await gitOutput(worktree, ["add", "--all", "--intent-to-add"], env);
    const diff = [
      "diff",
      "--no-color",
      "--no-ext-diff",
      "--no-textconv",
      "--ignore-submodules=dirty",
    ];
    const names = await gitOutput(worktree, [...diff, "--name-only", "-z", base], env);
    const patch = await gitOutput(worktree, [...diff, base], env);
    return { worktree, base, files: names.split("\0").filter(Boolean), patch };
  } finally {
    await Deno.remove(env.GIT_INDEX_FILE);
  }
}

/** Commits what a member left uncommitted, and merges its work into the user's checkout. */
export async function mergeWork(
  caller: Caller,
  member: TeamMember,
  waitMs?: number,
): Promise<Merge> {
  const worktree = worktreeOf(caller, member);
  const { checkout, branch } = worktree;
  const grant = caller.turn?.grant;
  if (
    grant && grant.access !== "full" && !(grant.access === "edit" && isWithin(checkout, grant.dir))
  ) {
    throw new LmctlError("access_denied", `Merging would change ${checkout}, which you may not`);
  }
  // Held, so that no turn changes files while they are being committed.
  using _claim = await claimMember(caller, member, { kind: "merge", waitMs });
  using _lock = await lockRepositories(caller.signal);
  await refuseInnerRepository(worktree);
  await commitAll(worktree, `Commit the work that ${member.alias} left uncommitted`);
  const tip = await headOf(worktree);
  const commits = Number(await gitOutput(checkout, ["rev-list", "--count", `HEAD..${tip}`]));
  const into = await gitOutput(checkout, ["rev-parse", "--abbrev-ref", "HEAD"]);
  if (into === "HEAD") {
    throw new LmctlError(
      "invalid",
      `${checkout} is on no branch, so a merge would be easy to lose`,
      {
        hint: "switch to a branch first",
      },
    );
  }
  // The member may have moved to another branch. Its work is what it has checked out.
  const source = tip === await gitOutput(worktree, ["rev-parse", branch]).catch(() => "")
    ? branch
    : tip;
  const { conflicts } = commits > 0 ? await mergeInto(checkout, source) : { conflicts: [] };
  return { worktree, into, commits, conflicts };
}

/** git would commit a mere pointer to it, and the merge would bring an empty folder. */
async function refuseInnerRepository(worktree: Worktree): Promise<void> {
  const added = await gitOutput(worktree, ["ls-files", "--others", "--exclude-standard", "-z"]);
  const inner = added.split("\0").find((name) => name.endsWith("/"));
  if (inner === undefined) return;
  throw new LmctlError(
    "invalid",
    `${join(worktree.path, inner)} is a git repository of its own, so its files wouldn't be merged`,
    { hint: "move its .git away to merge them, or have git ignore the folder" },
  );
}

function worktreeOf(caller: Caller, member: TeamMember): Worktree {
  const worktree = worktreeAround(
    caller.runtime.store,
    realPath(memberFolder(member.team, member.line)),
  );
  const refresh = command("refresh", addressOf(member, caller.cwd));
  if (!worktree) {
    throw new LmctlError("invalid", `${member.alias} has no worktree`, {
      hint:
        `put worktree=yes on its line and seed; if it already has a session, then run ${refresh}`,
    });
  }
  const { path, branch, checkout, gitDir } = worktree;
  if (isGone(path)) {
    throw new LmctlError("invalid", `${member.alias}'s worktree is gone: ${path}`, {
      hint: `${refresh} checks ${branch} out again`,
    });
  }
  if (isGone(checkout) || isGone(gitDir)) {
    throw new LmctlError("invalid", `${member.alias}'s repository is no longer at ${checkout}`, {
      hint:
        `its files are in ${path}; if the repository moved, run \`git worktree repair\` there, ` +
        `and merge ${branch} with git`,
    });
  }
  return worktree;
}

function isGone(path: string): boolean {
  return !ifExists(() => Deno.statSync(path));
}

function headOf(place: GitPlace): Promise<string> {
  return gitOutput(place, ["rev-parse", "HEAD"]);
}
