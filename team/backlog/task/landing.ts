/** Lands a candidate that has passed, as one commit on the landing branch. */
import {
  changesBetween,
  commitTree,
  isAncestor,
  mergedTree,
  moveBranch,
  scratchCommit,
} from "../../base/git/mod.ts";
import type { Checks } from "../../base/policy/mod.ts";
import { type Store, taskById, updateTask } from "../../base/store/mod.ts";
import { type Candidate, guardProtectedPaths, type Refusal, type Verdict } from "../../gate/mod.ts";
import { someOf } from "../../words.ts";
import type { Submission } from "../../work/mod.ts";
import { rebaseWorkspace } from "../../workspace/mod.ts";
import type { Tip } from "./landing_branch.ts";
import { type OpenTask, runGate } from "./open_task.ts";
import type { TaskEnd } from "./task_end.ts";

const FILES_NAMED = 30;

/**
 * If the branch has moved since the work started, the merged result must pass the check too. If it
 * doesn't, or if there is a conflict, the agent's folder gets that result for its next round.
 */
export async function landCandidate(
  open: OpenTask,
  submission: Submission,
  { verdict, checks: { commands, protect } }: { verdict: Verdict; checks: Checks },
): Promise<TaskEnd | Refusal> {
  const { run, caller: { signal }, task, branch, workspace } = open;
  const { candidate, candidate: { checkout, message } } = verdict;
  run.update(task.id, { state: "landing" });
  using _held = await branch.hold(signal);
  const tip = await branch.tip();
  const { tree, conflicts } = await replay(candidate, tip);
  if (conflicts.length > 0) {
    await rebaseWorkspace(workspace, tip.commit);
    return conflictRefusal(conflicts);
  }
  if (tree === tip.tree) {
    return { state: "unchanged", accepted: true, reason: `${branch.name} already has its work.` };
  }

  const [commit, { files, added, removed }] = await Promise.all([
    commitTree(checkout, { tree, parents: [tip.commit], message }),
    changesBetween(checkout, tip.tree, tree),
  ]);
  if (tree !== candidate.tree) {
    const merged = { checkout, base: tip.commit, commit, tree, message };
    // A merge follows a file that was renamed meanwhile, also into a protected path.
    const refusal = guardProtectedPaths(files, { ...open.demands, protect })?.refusal ??
      await judgeMerged(open, submission, { merged, verdict, commands });
    if (refusal) await rebaseWorkspace(workspace, tip.commit);
    if (refusal) return refusal;
  }
  signal.throwIfAborted();
  const size = { files: files.length, added, removed };
  updateTask(run.store, task.id, { landingCommit: commit, baseCommit: tip.commit, ...size });
  await moveBranch(checkout, branch.name, { from: tip.commit, to: commit });
  return { state: "landed" };
}

/** The refusal for files in which other work conflicts. The agent's next prompt lists them too. */
export function conflictRefusal(files: readonly string[]): Refusal {
  return {
    kind: "merge_conflict",
    summary: `conflicts with other work in ${someOf(files, FILES_NAMED)}`,
    advice: "Resolve the conflicts, keeping what both sides meant to do.",
  };
}

/** A candidate's own changes on the tip. What the user took off the branch doesn't come back with them. */
async function replay(
  { checkout, base, commit, tree }: Candidate,
  tip: Tip,
): Promise<{ tree: string; conflicts: string[] }> {
  if (base === tip.commit) return { tree, conflicts: [] };
  return mergedTree(checkout, commit, await scratchCommit(checkout, tip.tree, [base]));
}

/** A candidate that changes how tests run could hide that it breaks one which landed meanwhile. */
async function judgeMerged(
  open: OpenTask,
  submission: Submission,
  { merged, verdict, commands }: {
    merged: Candidate;
    verdict: Verdict;
    commands: readonly string[];
  },
): Promise<Refusal | undefined> {
  if (commands.length === 0) return undefined;
  const mayChangeDemands = verdict.tests?.failure !== undefined;
  const { refusal, doubts: [doubt], tests } = await runGate(open, submission, {
    candidate: merged,
    demands: {
      commands,
      skip: ["guards", "hooks", ...mayChangeDemands ? ["old tests" as const] : []],
    },
  });
  const failure = refusal ?? (doubt && {
    kind: "check_failed" as const,
    summary: doubt.summary,
    evidence: tests?.failure?.output,
    advice: "See that your work passes its tests too.",
  });
  return failure && {
    ...failure,
    summary: `passed alone, but together with what landed meanwhile it ${failure.summary}`,
    advice: `That other work is now in your folder. ${failure.advice}`,
  };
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
