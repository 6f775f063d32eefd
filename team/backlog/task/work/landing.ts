/** Takes a task's candidate through the queue, to land as one commit on the landing branch. */
import { type Changes, changesBetween } from "../../../base/git/mod.ts";
import type { Checks } from "../../../base/policy/mod.ts";
import { updateTask } from "../../../base/store/mod.ts";
import {
  type Candidate,
  guardProtectedPaths,
  type Refusal,
  type Verdict,
} from "../../../gate/mod.ts";
import { unlessAborted } from "../../../time.ts";
import { someFiles } from "../../../words.ts";
import type { Submission } from "../../../work/mod.ts";
import { hold, rebaseWorkspace } from "../../../workspace/mod.ts";
import type { Entrant, Judgement, Outcome, TrialContext } from "../../queue/mod.ts";
import { replaceCommit } from "../branch/live_rebuild.ts";
import { refuseRemovedWork } from "../branch/revision.ts";
import { type AtGate, atGate, type OpenTask } from "./open_task.ts";
import type { TaskEnd } from "./task_end.ts";

/** Work that has come through the gate, and what it must still pass on top of other work. */
interface Passed {
  verdict: Verdict;
  checks: Checks;
  /** Whether it has landed before, so that any change to its tests is approved. */
  isReturning?: boolean;
  /** Called just before the branch moves. */
  landing(): void;
}

/** If the work fails in the queue, or conflicts, the agent's folder gets the merged result. */
export async function landCandidate(
  open: OpenTask,
  submission: Submission,
  passed: Passed,
): Promise<TaskEnd | Refusal> {
  const { run, task, branch, workspace, slot } = open;
  const { verdict: { candidate, isUnchecked }, checks: { commands } } = passed;
  await refuseRemovedWork(run.store, task, branch);
  if (!isUnchecked || commands.length === 0) run.update(task.id, { state: "landing" });
  if (commands.length > 0) slot.release();
  const { state, tip, check, refusal, conflicts = [] } = await atGate(
    open,
    { submission, commands },
    (gate) => waitInQueue(open, { ...passed, gate, submission }),
  );
  submission.round.check = check ?? submission.round.check;
  if (state === "landed") return { state };
  if (state === "empty") {
    return { state: "unchanged", accepted: true, reason: `${branch.name} already has its work.` };
  }
  if (refusal) await refuseBrokenTip(open, refusal);
  await rebaseWorkspace(workspace, tip);
  if (!refusal) return { ...conflictRefusal(conflicts), isFree: true };
  return tip === candidate.base ? refusal : {
    ...refusal,
    summary: isUnchecked || refusal.kind !== "check_failed"
      ? refusal.summary
      : `passed alone, but together with what landed meanwhile it ${refusal.summary}`,
    advice: "It was checked together with what landed meanwhile, which is now in your folder. " +
      refusal.advice,
  };
}

/** The refusal for files in which other work conflicts. The agent's next prompt lists them too. */
export function conflictRefusal(files: readonly string[]): Refusal {
  return {
    kind: "merge_conflict",
    summary: `conflicts with other work in ${someFiles(files)}`,
    advice: "Resolve the conflicts, keeping what both sides meant to do.",
    conflicts: [...files],
  };
}

/** Stops the run, and leaves the task queued, if a check fails through no fault of the work. */
export async function refuseBrokenTip(open: OpenTask, refusal: Refusal): Promise<void> {
  const { run: { gate, caller: { signal } }, branch, demands, caller } = open;
  // Other tasks may wait for the same check of the tip, so stopping this one doesn't end it.
  const found = gate.faultBehind(refusal, { branch, demands, signal });
  const fault = await unlessAborted(found, caller.signal);
  if (fault) throw fault;
}

async function waitInQueue(
  open: OpenTask,
  { gate, submission, ...passed }: Passed & { gate: AtGate; submission: Submission },
): Promise<Outcome> {
  const { run: { store }, task, branch, place, slot } = open;
  const { candidate } = passed.verdict;
  const own = await changesBetween(candidate.checkout, candidate.base, candidate.tree);
  const changes = new Map<string, Changes>();

  const judge = async (merged: Candidate, trial: TrialContext): Promise<Judgement> => {
    const { checkout, base, commit, tree } = merged;
    // Nothing else keeps it from `git gc` until it lands.
    await hold(open.workspace, commit);
    const changed = base === candidate.base ? own : await changesBetween(checkout, base, tree);
    changes.set(commit, changed);
    // A merge follows a file that was renamed meanwhile, also into a protected path.
    return guardProtectedPaths(changed.files, { ...open.demands, ...passed.checks }) ??
      await judgeMerged(merged, passed, { gate, trial });
  };
  const entrant: Entrant = {
    candidate,
    paths: own.files,
    signal: gate.signal,
    judge,
    landing({ commit, base }, { check }) {
      const { count: files, added, removed } = changes.get(commit) ?? own;
      submission.round.check = check ?? submission.round.check;
      passed.landing();
      const size = { files, added, removed };
      updateTask(store, task.id, { landingCommit: commit, baseCommit: base, ...size });
    },
  };
  const replaced = await replaceCommit(open, entrant);
  // With nothing to wait for, the next task had better start from this one's work. That is decided
  // only now, since a task that has joined meanwhile may need the slot to resolve a conflict.
  if (!branch.queue.isEmpty) slot.release();
  return "state" in replaced ? replaced : await place.submit(replaced);
}

/** A candidate that changes how tests run could hide that it breaks one which landed meanwhile. */
async function judgeMerged(
  merged: Candidate,
  { verdict, checks: { commands }, isReturning }: Passed,
  { gate, trial }: { gate: AtGate; trial: TrialContext },
): Promise<Judgement> {
  const isJudged = !verdict.isUnchecked && merged.tree === verdict.candidate.tree;
  if (commands.length === 0 || isJudged) return {};
  const mayChangeDemands = isReturning || verdict.tests?.failure !== undefined;
  const { check, log, refusal, doubts: [doubt], tests } = await gate.judge(merged, {
    commands,
    skip: ["guards", "hooks", ...mayChangeDemands ? ["old tests" as const] : []],
  }, trial);
  const failure = refusal ?? (doubt && {
    kind: "check_failed" as const,
    summary: doubt.summary,
    evidence: tests?.failure?.output,
    advice: "See that your work passes its tests too.",
  });
  return { check, log, refusal: failure };
}
