/** The person's branch that a landing branch is built on, and in which tasks count as taken. */
import { commitNamed, commitsBetween, gitOutput } from "../../../base/git/mod.ts";
import {
  type BranchKey,
  landingBranches,
  landingBranchRow,
  saveBase,
  type Store,
  taskById,
  updateTask,
} from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import { branchOf, headOf } from "../../../members/worktree/mod.ts";
import { count, shellWord } from "../../../words.ts";

export interface Base {
  /** A ref's full name, a commit, or `HEAD` while that is on no branch. */
  ref: string;
  /** As a person would type it. */
  name: string;
  commit: string;
}

/**
 * The base that is `given`, or else the one that is remembered, or else what is checked out. A new
 * landing branch has the base of the team's last one.
 */
export async function chooseBase(store: Store, key: BranchKey, given?: string): Promise<Base> {
  const { team, checkout, name } = key;
  const rows = landingBranches(store, team).filter((row) => row.checkout === checkout);
  const { baseRef = "HEAD", acceptedHead = null } = rows.find((row) => row.name === name) ??
    rows[0] ?? {};
  const head = await headOf(checkout);
  const base = await baseNamed(checkout, given ?? baseRef);
  if (!base) {
    throw given === undefined
      ? lostBase({ name, baseRef })
      : new LmctlError("invalid", `--base is "${given}", but git knows no such branch or commit`);
  }
  if (given === undefined && head !== acceptedHead) await refuseOtherCommits(key, base, head);
  saveBase(store, key, { baseRef: base.ref, acceptedHead: given ? head : acceptedHead });
  return base;
}

export function lostBase({ name, baseRef }: { name: string; baseRef: string }): LmctlError {
  return new LmctlError("invalid", `The base of ${name}, ${shortName(baseRef)}, no longer exists`, {
    hint: "name the branch that the work is for, as in `lmctl task run --base main`",
  });
}

export function shortName(ref: string): string {
  return /^[0-9a-f]{40,}$/.test(ref)
    ? ref.slice(0, 12)
    : ref.replace(/^refs\/(heads|remotes|tags)\//, "");
}

/** What to say if a base lacks commits of its upstream, as far as the last fetch knows. */
export async function warningOfUpstream(checkout: string, base: Base): Promise<string | undefined> {
  if (!base.ref.startsWith("refs/heads/")) return undefined;
  const format = "--format=%(upstream:short) %(upstream:track,nobracket)";
  const line = await gitOutput(checkout, ["for-each-ref", format, base.ref]);
  const [, upstream, behind] = line.match(/^(\S+) .*behind (\d+)/) ?? [];
  return behind &&
    `${base.name} is ${
      count(Number(behind), "commit")
    } behind ${upstream}, and the tasks start without those`;
}

/** Notes where the base is as a task lands. Whatever was taken by then didn't pass this task over. */
export async function noteBaseAtLanding(store: Store, id: number): Promise<void> {
  const { team, checkout, landingBranch: name } = taskById(store, id);
  if (!checkout || !name) return;
  const base = await commitNamed(
    checkout,
    landingBranchRow(store, { team, checkout, name }).baseRef,
  );
  updateTask(store, id, { baseAtLanding: base ?? null });
}

async function baseNamed(checkout: string, typed: string): Promise<Base | undefined> {
  const commit = await commitNamed(checkout, typed);
  if (!commit) return undefined;
  const args = ["rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", typed];
  const ref = await gitOutput(checkout, args) || commit;
  return { ref, name: shortName(ref), commit };
}

/** Only the person knows whether the tasks need those commits, or must be kept clear of them. */
async function refuseOtherCommits(key: BranchKey, base: Base, head: string): Promise<void> {
  const { checkout, name } = key;
  if (head === base.commit) return;
  const from = [base.commit, await commitNamed(checkout, `refs/heads/${name}`) ?? base.commit];
  const { length } = await commitsBetween(checkout, { from, to: [head] });
  if (length === 0) return;
  const here = await branchOf(checkout) ?? "HEAD";
  throw new LmctlError(
    "invalid",
    `Cannot tell what to build on: the base is ${base.name}, but ${here} is checked out, ` +
      `with ${count(length, "other commit")}`,
    {
      hint: `add --base ${shellWord(base.name)} to go on without that work, ` +
        `or --base ${shellWord(here)} to build on it`,
    },
  );
}
