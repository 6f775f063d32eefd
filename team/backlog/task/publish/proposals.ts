/** What a pull request's files should be after something has changed. Nothing here is stored. */
import {
  gitOutput,
  isAncestor,
  mergeBase,
  replayTree,
  scratchCommit,
} from "../../../base/git/mod.ts";
import type { PullRequestRow, TaskRow } from "../../../base/store/mod.ts";
import { type Look, nameOf, tipOf } from "./publishing.ts";

/** Files for a pull request. Once they have passed the gate, they are its next commit. */
export interface Proposal {
  /** Files that conflict are in it with their markers. */
  tree: string;
  conflicts: string[];
  /** What is to change in the row with it. */
  change: Pick<PullRequestRow, "base" | "baseBranch"> & Partial<PullRequestRow>;
  /** Completes "Your work was put together with …". */
  together: string;
  /** Whether it has work that wasn't published before, and so must pass the guards. */
  hasNewWork: boolean;
}

/** The task's landed change, and nothing else of the landing branch, on a branch of the remote. */
export async function landedOn(look: Look, task: TaskRow, baseBranch: string): Promise<Proposal> {
  const [base, source] = [await tipOf(look, baseBranch), task.landingCommit ?? ""];
  return {
    ...await replay(look, { from: `${source}^`, to: source, onto: base }),
    change: { base, baseBranch, source, revision: task.rounds },
    together: nameOf(look, baseBranch),
    hasNewWork: true,
  };
}

/** What a local revision has changed since the published one, on top of the pull request. */
export async function revised(
  look: Look,
  task: TaskRow,
  { source: old, head = "", base, baseBranch }: PullRequestRow,
): Promise<Proposal> {
  const source = task.landingCommit ?? "";
  const parent = await gitOutput(look.remote.checkout, ["rev-parse", `${source}^`]);
  // The branch may have been rebuilt since, and what lies below the task is none of its work.
  const before = await replay(look, { from: `${old}^`, to: old, onto: parent });
  return {
    ...await replay(look, { from: before.tree, to: source, onto: head }),
    change: { base, baseBranch, source, revision: task.rounds, roundsAlone: 0 },
    together: "what its pull request has by now",
    hasNewWork: true,
  };
}

/** All that the pull request changes, on the tip of a branch. */
export async function movedTo(
  look: Look,
  { base: from, head = "" }: PullRequestRow,
  baseBranch: string,
): Promise<Proposal> {
  const base = await tipOf(look, baseBranch);
  return {
    ...await replay(look, { from, to: head, onto: base }),
    change: { base, baseBranch },
    together: `what is new on ${nameOf(look, baseBranch)}`,
    hasNewWork: false,
  };
}

/** Takes a person's commits as they are, with what lmctl hasn't pushed yet on top of them. */
export async function afterPerson(look: Look, row: PullRequestRow): Promise<Proposal> {
  const { checkout } = look.remote;
  const { head = "", lease = row.base, baseBranch } = row;
  const theirs = await tipOf(look, row.branch);
  const isPushed = head === lease || await isAncestor(checkout, head, theirs);
  // They may have merged the base into it, or rebased it.
  const below = look.tips.has(baseBranch) ? await tipOf(look, baseBranch) : row.base;
  const shared = await mergeBase(checkout, [theirs, below]) ?? row.base;
  const keepsBase = !await isAncestor(checkout, row.base, shared) &&
    (!isPushed || await isAncestor(checkout, row.base, theirs));
  const base = keepsBase ? row.base : shared;
  return {
    ...await replay(look, { from: isPushed ? head : lease, to: head, onto: theirs }),
    change: { base, baseBranch, head: theirs, lease: theirs, isShared: true, roundsAlone: 0 },
    together: "the commits that a person has pushed to its pull request",
    hasNewWork: false,
  };
}

/** A branch is only added to, but for one that has only lmctl's commits and moves to a new base. */
export async function parentsFor(
  checkout: string,
  { head, base, isShared }: PullRequestRow,
): Promise<string[]> {
  if (head === undefined) return [base];
  if (await isAncestor(checkout, base, head)) return [head];
  return isShared ? [head, base] : [base];
}

/** Makes the change between two commits or trees to a third. */
export async function replay(
  { remote: { checkout } }: Pick<Look, "remote">,
  { from, to, onto }: { from: string; to: string; onto: string },
): Promise<{ tree: string; conflicts: string[] }> {
  const names = [from, to, onto].map((name) => `${name}^{tree}`);
  const [before, after, other] = (await gitOutput(checkout, ["rev-parse", ...names])).split("\n");
  if (before === after || before === other) {
    return { tree: before === after ? other : after, conflicts: [] };
  }
  const base = await scratchCommit(checkout, before, []);
  return await replayTree(
    checkout,
    { base, commit: await scratchCommit(checkout, after, [base]) },
    other,
  );
}
