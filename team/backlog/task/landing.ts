import { asError, LmctlError } from "../../error.ts";
import {
  changesBetween,
  commitTree,
  isAncestor,
  mergedTree,
  moveBranch,
  openMerge,
  scratchCommit,
} from "../../base/git/mod.ts";
import { Store, taskById, type TaskRow, updateTask } from "../../base/store/mod.ts";
import { teamName } from "../../members/teamfile/mod.ts";
import { excerpt } from "../../words.ts";
import { conflictFailure, type RoundFailure, runChecks, type Submission } from "../../work/mod.ts";
import { treeToLand } from "../../members/worktree/mod.ts";
import { LandingBranch, type Tip } from "./landing_branch.ts";
import { catchUp, hasOnlyMovedOn, type TaskWorktree } from "./task_worktree.ts";

export interface Landing extends TaskWorktree {
  branch: LandingBranch;
}

/**
 * Lands work that has passed, as one commit. If the branch has moved since the work started, the
 * merged result must pass the checks too. Work that changes nothing leaves the branch as it is.
 */
export async function landTask(
  submission: Submission,
  landing: Landing,
): Promise<RoundFailure | undefined> {
  const { task, worktree, branch } = landing;
  const { progress, prepared: { claim: { caller } } } = submission;
  const { store } = caller.runtime;
  const isUnchanged = submission.tree === progress.base;
  // With no check to run on it, the merged result needn't be written out as files.
  const needsFiles = submission.checks.commands.length > 0 || openMerge(worktree) !== undefined;
  const own = isUnchanged || !needsFiles ? await treeToLand(worktree).catch(asError) : undefined;
  if (own instanceof LmctlError) return unlandable(own);
  // The member's own checks haven't run, so whatever a merge would give must not land.
  if (isUnchanged) return undefined;
  const work = own && await scratchCommit(worktree, own, ["HEAD"]);

  using _held = await branch.hold(caller.signal);
  const tip = await branch.tip();
  const tree = (work && await mergeCleanly(store, landing, { work, tip })) ||
    await mergeAndCheck(submission, landing, tip);
  if (typeof tree !== "string") return tree;
  if (tree === tip.tree) return undefined;

  const [commit, { files, added, removed }] = await Promise.all([
    commitTree(worktree, { tree, parents: [tip.commit], message: commitMessage(task) }),
    changesBetween(worktree, tip.tree, tree),
  ]);
  caller.signal.throwIfAborted();
  const size = { files: files.length, added, removed };
  updateTask(store, task.id, { landingCommit: commit, baseCommit: tip.commit, ...size });
  await moveBranch(branch.checkout, branch.name, { from: tip.commit, to: commit });
}

/** The tree of a task's work on top of the branch, unless they conflict or the branch was rewound. */
async function mergeCleanly(
  store: Store,
  { task, worktree }: Landing,
  { work, tip }: { work: string; tip: Tip },
): Promise<string | undefined> {
  const [movedOn, { tree, conflicts }] = await Promise.all([
    hasOnlyMovedOn(worktree, taskById(store, task.id).baseCommit, tip),
    mergedTree(worktree, work, tip.commit),
  ]);
  return movedOn && conflicts.length === 0 ? tree : undefined;
}

/** Merges the branch into the task's worktree. It gives the resulting tree if that passes. */
async function mergeAndCheck(
  submission: Submission,
  landing: Landing,
  tip: Tip,
): Promise<string | RoundFailure> {
  const { caller } = submission.prepared.claim;
  // Also if the branch hasn't moved: the member may have undone the last merge.
  const conflicts = await catchUp(caller, landing, tip);
  submission.progress.base = tip.tree;
  if (conflicts.length > 0) return conflictFailure(conflicts);
  const tree = await treeToLand(landing.worktree, tip.commit).catch(asError);
  if (tree instanceof LmctlError) return unlandable(tree);
  if (tree === tip.tree) return tree;

  updateTask(caller.runtime.store, landing.task.id, { judgedTree: tree });
  const failure = tree === submission.tree
    ? undefined
    : await runChecks({ ...submission, restore: tree });
  return failure ? failsTogether(failure) : tree;
}

/** Whether the commit that a task was about to land is on its branch. If not, it is forgotten. */
export async function hasLanded(store: Store, id: number): Promise<boolean> {
  const { checkout, landingBranch, landingCommit } = taskById(store, id);
  if (!checkout || !landingCommit) return false;
  // The user may have merged the branch and deleted it since.
  for (const holder of [`refs/heads/${landingBranch}`, "HEAD"]) {
    if (await isAncestor(checkout, landingCommit, holder).catch(() => false)) return true;
  }
  updateTask(store, id, { landingCommit: null });
  return false;
}

function failsTogether(failure: RoundFailure): RoundFailure {
  return {
    ...failure,
    summary: `passed alone, but together with what landed meanwhile it ${failure.summary}`,
    advice: `That other work is now in your folder. ${failure.advice}`,
  };
}

/** Work in a submodule, say, which one commit of this repository can't carry. */
function unlandable(error: LmctlError): RoundFailure {
  if (error.kind !== "invalid") throw error;
  const advice = "Do the work in this repository's own files.";
  return { kind: "merge_conflict", summary: `can't land: ${error.explanation}`, advice };
}

function commitMessage({ name, title, team }: TaskRow): string {
  const subject = excerpt(title.replace(/\p{Cc}+/gu, " "), 100);
  return `${subject}\n\nTask: ${name}\nTeam: ${teamName(team)}\n`;
}
