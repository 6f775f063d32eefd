/** What git says of a landing branch: whose each commit is, and what the base has. It changes nothing. */
import {
  type Commit,
  commitsBetween,
  existingCommits,
  mergeBase,
  refuseShallow,
} from "../../../base/git/mod.ts";
import type { BranchRow, TaskRow } from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import { landedCommitOf } from "./fates.ts";
import { findWork, type Found, type Work } from "./find_work.ts";
import { folderKeyIn, taskIdOf, taskIdsIn } from "./trailers.ts";

/** Where a branch and its base are. A branch that doesn't exist has no tip. */
export interface Position {
  baseRef: string;
  base: string;
  tip?: string;
}

/** A commit that the branch has on top of its base. */
export interface BranchCommit extends Commit {
  /** It has no task if the person added it, and several if they squashed some. */
  taskIds: number[];
  isInBase: boolean;
}

/** What has become of a task's commit. */
export interface Facts {
  onBranch?: Commit;
  inBase?: Found;
  /** Whether the base was rewritten, and has lost the commit in which the task was taken. */
  isTakenBack: boolean;
  /** A commit that has its work. It is its candidate if `git gc` has removed the one that landed. */
  work?: string;
}

/** `tasks` have all landed on the branch. A taken one gets no facts unless something has changed. */
export async function readBranch(
  branch: BranchRow,
  tasks: readonly TaskRow[],
  { now, seen }: { now: Position; seen?: Position },
): Promise<{ commits: BranchCommit[]; facts: Map<number, Facts> }> {
  const { checkout } = branch;
  const { base, tip } = now;
  const named = tasks.flatMap((task) => [landedCommitOf(task), task.candidate]);
  const exists = await existingCommits(
    checkout,
    [branch.builtOn, seen?.base, ...named].filter((commit) => typeof commit === "string"),
  );
  const existing = (...commits: (string | null | undefined)[]): string[] =>
    commits.flatMap((commit) => commit && exists.has(commit) ? commit : []);
  const [builtOn, searched] = [existing(branch.builtOn), existing(seen?.base)];
  if (tip && !await mergeBase(checkout, [base, tip])) {
    await refuseShallow(checkout);
    if (builtOn.length === 0) throw unrelatedBase(branch);
  }
  const [commits, lost] = await Promise.all([
    commitsBetween(checkout, { from: [base, ...builtOn], to: tip ? [tip] : [] }),
    commitsBetween(checkout, { from: [base], to: searched }),
  ]);
  const lostIds = new Set(lost.map(({ id }) => id));
  const commitOf = ownCommits(commits);

  const facts = new Map<number, Facts>();
  const works = { fresh: commits.map(({ id }): Work => ({ commit: id })), old: new Array<Work>() };
  for (const task of tasks) {
    const onBranch = commitOf(task);
    // What an earlier base has taken stays taken under a new one.
    const isTakenBack = lostIds.has(task.takenIn ?? "") &&
      (onBranch !== undefined || seen?.baseRef === now.baseRef);
    if (task.takenIn !== null && !onBranch && !isTakenBack) continue;
    const landed = landedCommitOf(task);
    const [work] = existing(landed, task.state === "landed" ? task.candidate : null);
    facts.set(task.id, { onBranch, isTakenBack, work });
    if (work === undefined || work === onBranch?.id) continue;
    const taskId = work === landed ? undefined : taskIdOf(task, task.rounds);
    works[task.approvedRound === null || onBranch ? "fresh" : "old"].push({ commit: work, taskId });
  }
  const inBase = new Map([
    ...await findWork(checkout, works.old, { within: base, searched: searched[0] }),
    ...await findWork(checkout, works.fresh, { within: base }),
  ]);
  for (const each of facts.values()) {
    const found = [each.onBranch?.id, each.work].flatMap((id) => inBase.get(id ?? "") ?? []);
    each.inBase = found.find(isWhole) ?? found[0];
  }
  const missing = tasks.filter(({ approvedRound }) => approvedRound === null)
    .flatMap(({ id }) => facts.get(id) ?? [])
    .filter(({ onBranch, inBase }) => !onBranch && !isWhole(inBase));
  await findRewritten(checkout, missing, commits);

  const owners = Map.groupBy(facts.keys(), (id) => facts.get(id)?.onBranch);
  return {
    commits: commits.map((commit) => (
      { ...commit, taskIds: owners.get(commit) ?? [], isInBase: isWhole(inBase.get(commit.id)) }
    )),
    facts,
  };
}

export function isWhole(found: Found | undefined): found is Found {
  return found !== undefined && found.by !== "some changes";
}

/** Finds a task's commit among the branch's, also after the person has rebased or amended it. */
export function ownCommits(commits: readonly Commit[]): (task: TaskRow) => Commit | undefined {
  const byId = new Map(commits.map((commit) => [commit.id, commit]));
  const byKey = new Map(
    commits.flatMap((commit) => taskIdsIn(commit.message).map((id) => [folderKeyIn(id), commit])),
  );
  return (task) => byId.get(landedCommitOf(task) ?? "") ?? byKey.get(task.folderKey);
}

/** A commit that has no `Task-Id:`, or has lost it, is known by its changes or by its message. */
async function findRewritten(
  checkout: string,
  missing: readonly Facts[],
  commits: readonly Commit[],
): Promise<void> {
  const tip = commits.at(-1);
  const to = missing.flatMap(({ work }) => work ?? []);
  if (!tip || to.length === 0) return;
  const [found, old] = await Promise.all([
    findWork(checkout, to.map((commit) => ({ commit })), { within: tip.id }),
    commitsBetween(checkout, { from: [tip.id], to }),
  ]);
  const byId = new Map(commits.map((commit) => [commit.id, commit]));
  const byMessage = new Map(commits.map((commit) => [commit.message.trim(), commit]));
  const twins = new Map(old.map(({ id, message }) => [id, byMessage.get(message.trim())]));
  for (const facts of missing) {
    const place = found.get(facts.work ?? "");
    facts.onBranch = isWhole(place) ? byId.get(place.commit) : twins.get(facts.work ?? "");
  }
}

function unrelatedBase({ name }: BranchRow): LmctlError {
  return new LmctlError("invalid", `${name} has no history in common with its base`, {
    hint: "name the right one with --base, or land --into another branch",
  });
}
