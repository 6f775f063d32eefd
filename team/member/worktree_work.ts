/** A member's work in its worktree: looking at it, and bringing it home. */
import { join } from "node:path";
import { claimMember } from "../claim/mod.ts";
import { ifExists, LmctlError } from "../error.ts";
import {
  commitAll,
  commitsLeftBehind,
  gitOutput,
  type GitPlace,
  innerRepositories,
  lockRepositories,
  mergeInto,
} from "../git/mod.ts";
import { isWithin, realPath, shortPath } from "../platform/mod.ts";
import type { Caller } from "../runtime/mod.ts";
import { type Worktree, worktreeAround } from "../store/mod.ts";
import { addressOf, memberFolder, type TeamMember } from "../teamfile/mod.ts";
import { command, shellWord } from "../words.ts";

/** Where a member stands in git. Its work is what it has checked out. */
export interface Position {
  worktree: Worktree;
  /** The worktree's own, unless the member moved to another. On none, it is the commit. */
  branch: string;
  /** The last commit that it shares with the user's checkout. */
  base: string;
  leftBehind: number;
  innerRepositories: string[];
}

export interface Work extends Position {
  files: string[];
  patch: string;
}

export interface Merge extends Position {
  /** The branch that the user's checkout is on. */
  into: string;
  /** How many commits the checkout lacked. */
  commits: number;
  conflicts: string[];
}

/** All that a member has changed, committed or not. Its worktree and index stay as they are. */
export async function workOf(caller: Caller, member: TeamMember): Promise<Work> {
  const worktree = worktreeOf(caller, member);
  const position = await positionOf(worktree);
  const { base } = position;
  const env = { GIT_INDEX_FILE: join(caller.runtime.liveness.folder, crypto.randomUUID()) };
  const index = join(worktree.gitDir, "index");
  const written = (await Deno.stat(index)).mtime ?? 0;
  await Deno.copyFile(index, env.GIT_INDEX_FILE);
  try {
    // git reads a file again if it changed in the same second as the index, so that time must stay.
    await Deno.utime(env.GIT_INDEX_FILE, written, written);
    const skipped = position.innerRepositories.map((path) => `:(exclude,literal)${path}`);
    await gitOutput(worktree, ["add", "--all", "--intent-to-add", "--", ".", ...skipped], { env });
    const diff = [
      "diff",
      "--no-color",
      "--no-ext-diff",
      "--no-textconv",
      "--ignore-submodules=dirty",
    ];
    const names = await gitOutput(worktree, [...diff, "--name-only", "-z", base], { env });
    const patch = await gitOutput(worktree, [...diff, base], { env });
    return { ...position, files: names.split("\0").filter(Boolean), patch };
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
  const { checkout } = worktree;
  const grant = caller.turn?.grant;
  if (
    grant && grant.access !== "full" && !(grant.access === "edit" && isWithin(checkout, grant.dir))
  ) {
    throw new LmctlError("access_denied", `Merging would change ${checkout}, which you may not`);
  }
  // Held, so that no turn changes files while they are being committed.
  using _claim = await claimMember(caller, member, { kind: "merge", waitMs });
  using _lock = await lockRepositories(caller.signal);
  const into = await branchOf(checkout);
  if (into === undefined) {
    const why = `${checkout} is on no branch, so a merge would be easy to lose`;
    throw new LmctlError("invalid", why, { hint: "switch to a branch first" });
  }
  const position = await positionOf(worktree);
  refuseInnerRepository(position);
  await commitAll(worktree, `Commit the work that ${member.alias} left uncommitted`);
  const tip = await headOf(worktree);
  const branch = await branchOf(worktree) ?? tip;
  const commits = Number(await gitOutput(checkout, ["rev-list", "--count", `HEAD..${tip}`]));
  // The name makes a better commit message, but one that a member chose could read as an option.
  const source = branch === worktree.branch ? branch : tip;
  const { conflicts } = commits > 0 ? await mergeInto(checkout, source) : { conflicts: [] };
  return { ...position, branch, into, commits, conflicts };
}

async function positionOf(worktree: Worktree): Promise<Position> {
  const merged = await headOf(worktree.checkout);
  const base = await gitOutput(worktree, ["merge-base", "HEAD", merged]);
  return {
    worktree,
    branch: await branchOf(worktree) ?? await headOf(worktree),
    base,
    leftBehind: await commitsLeftBehind(worktree, merged),
    innerRepositories: await innerRepositories(worktree, base),
  };
}

function refuseInnerRepository({ worktree, innerRepositories: [inner] }: Position): void {
  if (inner === undefined) return;
  const forget = `git -C ${shellWord(worktree.path)} update-index --force-remove -- ` +
    shellWord(inner.slice(0, -1));
  throw new LmctlError(
    "invalid",
    `${join(worktree.path, inner)} is a git repository of its own, so its files wouldn't be merged`,
    { hint: `move its .git away, or have git ignore the folder; then run \`${forget}\`` },
  );
}

function worktreeOf(caller: Caller, member: TeamMember): Worktree {
  const worktree = worktreeAround(
    caller.runtime.store,
    realPath(memberFolder(member.team, member.line)),
  );
  const refresh = command("refresh", addressOf(member, caller.cwd));
  if (!worktree) {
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

async function branchOf(place: GitPlace): Promise<string | undefined> {
  const name = await gitOutput(place, ["rev-parse", "--abbrev-ref", "HEAD"]);
  return name === "HEAD" ? undefined : name;
}
