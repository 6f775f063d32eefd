/** Judges a task's round: it takes the candidate, has the gate and a reviewer judge it, and lands it. */
import { setRef } from "../../../base/git/mod.ts";
import { isGone } from "../../../base/platform/mod.ts";
import { checksFor, stuckReasonIn } from "../../../base/policy/mod.ts";
import { addRound, roundsOf, type TaskVerdict, updateTask } from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import type { Candidate, Doubt, Refusal, Verdict } from "../../../gate/mod.ts";
import { redactor } from "../../../programs/process/mod.ts";
import { approvalOfWork } from "../../../turn/ask/mod.ts";
import { excerpt, someFiles, someOf } from "../../../words.ts";
import { type ReviewMaterial, runReviews, type Submission } from "../../../work/mod.ts";
import {
  checkOut,
  createWorkspace,
  giveUpWorkspace,
  ignoredFiles,
  removeWorkspace,
  type Workspace,
} from "../../../workspace/mod.ts";
import { judgedAs } from "../branch/fates.ts";
import { landAgain } from "./land_again.ts";
import { repeatsOldCommit } from "../branch/revision.ts";
import { conflictRefusal, landCandidate, refuseBrokenTip } from "./landing.ts";
import { atGate, type OpenTask } from "./open_task.ts";
import { endRound } from "../publish/end_round.ts";
import { lacksAnswer, pause } from "../task_asks.ts";
import { afterHook, commitMessage, takeMessage, withRefusedMessage } from "./task_commit.ts";
import type { TaskEnd } from "./task_end.ts";
import { folderOf, takeCandidate, troubleWithFiles } from "./task_folder.ts";

/** Gives how the task has ended, or why this round didn't pass. It throws to give up or to wait. */
export async function judgeTask(
  open: OpenTask,
  submission: Submission,
): Promise<TaskEnd | Refusal> {
  const { run: { store, gate }, task, workspace, member, slot, forPullRequest } = open;
  const { round, prepared: { grant } } = submission;
  if (round.number === task.approvedRound) return await landAgain(open, submission);
  // Parts of the reply go into the report, the notifications and the commit's message.
  const reply = submission.reply = redactor(Deno.env.toObject())(submission.reply);
  // An empty folder in its place would be taken for work that deletes every file.
  if (isGone(workspace.path)) {
    throw new LmctlError("check_failed", "Its folder was removed before its work could be taken");
  }
  const found = await takeCandidate(task, workspace, round.number).catch(troubleWithFiles);
  if (found instanceof LmctlError) {
    const advice = "Mend or remove the files that git can't take.";
    return { kind: "check_failed", summary: "can't be committed", evidence: found.message, advice };
  }
  const { commit, ref, base, tree, conflicts, unlandable } = found;
  await takeMessage(open, submission, base);
  const isAsking = lacksAnswer(store, member.id);
  const candidateRound = isAsking ? null : round.number;
  const taken = { candidate: commit, branch: ref, baseCommit: base, candidateRound, reply };
  updateTask(store, task.id, { ...taken, ...judgedAs(task, { conflicts }) });
  round.commit = commit;
  if (isAsking) throw pause();
  const stuck = stuckReasonIn(reply);
  if (stuck !== undefined) throw new LmctlError("gave_up", stuck);
  if (conflicts.length > 0) return conflictRefusal(conflicts);
  if (unlandable) {
    const advice = "Do the work in this repository's own files.";
    return { kind: "merge_conflict", summary: `can't land: ${unlandable.explanation}`, advice };
  }

  const message = await commitMessage(open, round.number);
  const isUnchanged = tree === await open.branch.treeOf(base);
  const checks = checksFor(open.checks, grant, !isUnchanged || round.number > 1);
  const candidate = { checkout: workspace.checkout, base, commit, tree, message };
  const warnings = roundsOf(store, "task", task.id).flatMap(({ findings = [] }) => findings);
  const wasWarnedOf = (finding: string): boolean =>
    submission.isLastRound || warnings.includes(finding);
  const { commands, protect } = checks;
  const { reviewers } = checksFor(open.checks, grant, true);
  if (commands.length > 0) slot.release();
  // With one slot, a check of its own could spare no other check, and would double the time.
  const checkedLater = gate.slots.limit === 1 && reviewers.length === 0 && !isUnchanged &&
    !forPullRequest;
  const demands = { commands, protect, checkedLater };
  const verdict = await atGate(
    open,
    { submission, commands },
    (gate) => gate.judge(candidate, demands, { wasWarnedOf }),
  );
  round.check = verdict.check;
  const edited = verdict.candidate.message;
  verdict.candidate.message = await afterHook(open, round.number, { given: message, edited });
  if (verdict.candidate.commit !== commit) await takeReformatted(open, verdict.candidate, ref);
  round.commit = verdict.candidate.commit;
  round.oldTests = verdict.tests?.failure;
  recordVerdict(open, submission, verdict);
  if (verdict.refusal) {
    await refuseBrokenTip(open, verdict.refusal);
    if (round.check?.command === "commit-msg") return withRefusedMessage(verdict.refusal, message);
    return verdict.log ? withIgnoredFiles(open, verdict.refusal) : verdict.refusal;
  }

  // A reviewer can tell whether tests were rightly changed. Only a person can let a secret through.
  const forPerson = verdict.doubts.filter(({ about }) => about !== "tests" || !reviewers.length);
  const refusal = askPerson(open, submission, forPerson) ??
    await review(open, submission, { reviewers, verdict, isUnchanged });
  if (refusal) return refusal;
  recordVerdict(open, submission, verdict);
  if (forPullRequest) {
    return await endRound(open, submission, { round: forPullRequest, verdict, commands });
  }
  if (isUnchanged) return await endUnchanged(open, submission);
  const landing = (): void => recordVerdict(open, submission, verdict);
  const isAsBefore = await repeatsOldCommit(task, verdict.candidate);
  const end = await landCandidate(open, submission, { verdict, checks, landing });
  if (isAsBefore && "state" in end) return { reason: "its revision changed no file", ...end };
  return "failedCheck" in end && verdict.isUnchecked ? withIgnoredFiles(open, end) : end;
}

/** What a hook has reformatted is the candidate, and so is what the agent goes on from. */
async function takeReformatted(
  { run, task, workspace }: OpenTask,
  candidate: Candidate,
  ref: string,
): Promise<void> {
  await setRef(candidate.checkout, ref, { to: candidate.commit });
  updateTask(run.store, task.id, { candidate: candidate.commit });
  await checkOut(workspace, candidate);
}

function recordVerdict({ run, task }: OpenTask, { round }: Submission, judged: Verdict): void {
  const verdict: TaskVerdict = {
    check: judged.refusal ? null : round.check?.command ?? null,
    reviewer: round.review?.verdict === "approve" ? round.review.reviewer : null,
    changedTests: judged.tests?.files ?? [],
    removedTests: judged.tests?.removed ?? [],
    failsOldTests: judged.tests?.failure !== undefined,
  };
  updateTask(run.store, task.id, judgedAs(task, verdict));
}

/** Work that passes for its agent and fails in a clean checkout mostly needs an ignored file. */
async function withIgnoredFiles({ workspace }: OpenTask, refusal: Refusal): Promise<Refusal> {
  const ignored = await ignoredFiles(workspace);
  if (ignored.length === 0) return refusal;
  const note = "It ran in a clean checkout, which lacks these files of yours because git ignores " +
    `them: ${someFiles(ignored)}.`;
  return { ...refusal, advice: `${note} ${refusal.advice}` };
}

/** Gives the refusal if a person has denied the work. Until one has answered, the task waits. */
function askPerson(
  { run, caller, member }: OpenTask,
  { round }: Submission,
  doubts: readonly Doubt[],
): Refusal | undefined {
  if (doubts.length === 0) return undefined;
  const { id, state, summary, reason } = approvalOfWork(caller, member, doubts);
  if (state === "approved") return undefined;
  if (state === "open") {
    addRound(run.store, { ...round, waitsFor: id }, { memberId: member.id });
    throw pause();
  }
  return {
    kind: "check_failed",
    summary: `${summary}; a person has refused that`,
    evidence: reason,
    advice: "Undo that change, and do the work without it. If you can't, say that you are stuck.",
  };
}

/** The reviewer reads a checkout of the candidate, which its author can no longer change. */
async function review(
  { run, caller, task, workspace, slot }: OpenTask,
  submission: Submission,
  { reviewers, verdict, isUnchanged }: {
    reviewers: readonly string[];
    verdict: Verdict;
    isUnchanged: boolean;
  },
): Promise<Refusal | undefined> {
  if (reviewers.length === 0) return undefined;
  const { candidate: { checkout, base, commit, tree }, tests } = verdict;
  const notes: ReviewMaterial["notes"] = [];
  if (tests?.failure) {
    notes.push({
      text: "This work changes what the check demands. With these files as they were before, " +
        `the check fails: ${someFiles(tests.files)}. Approve only if the task called ` +
        "for that. The end of the failing output:",
      evidence: tests.failure.output,
    });
  }
  const conflicts = roundsOf(run.store, "task", task.id).flatMap((round) => round.conflicts ?? []);
  if (conflicts.length > 0) {
    const files = someFiles([...new Set(conflicts)]);
    notes.push({
      text: `This work conflicted with work that landed meanwhile, in ${files}. See that its ` +
        "author has resolved that without undoing the other work.",
    });
  }
  if (isUnchanged) {
    const ignored = await describeIgnored(workspace);
    notes.push({ text: `Approve only if the task needed no change at all.${ignored}` });
  }
  await slot.retake(caller.signal);
  const path = folderOf(task, "review");
  await removeWorkspace(path);
  await createWorkspace({ path, checkout, commit, branch: "review" });
  try {
    const diff = { place: checkout, from: isUnchanged ? tree : base, to: tree };
    return await runReviews(submission, reviewers, { dir: path, diff, notes });
  } finally {
    await removeWorkspace(path);
  }
}

async function endUnchanged(
  { workspace }: OpenTask,
  { round, reply, denied }: Submission,
): Promise<TaskEnd> {
  const ignored = await describeIgnored(workspace);
  if (round.review) {
    const reason = `${round.review.reviewer} agreed that nothing was needed.${ignored}`;
    // If this run is killed before it has removed the folder, the next one knows that it may.
    if (ignored === "") giveUpWorkspace(workspace.path);
    return { state: "unchanged", accepted: true, reason, keepsFolder: ignored !== "" };
  }
  const calls = denied.length > 0 ? ` It was denied: ${excerpt(someOf(denied), 500)}.` : "";
  const said = excerpt(reply.replace(/\s+/g, " ").trim(), 500);
  const reason = `It replied "${said}".${ignored}${calls}`;
  return { state: "unchanged", accepted: false, reason, keepsFolder: true };
}

async function describeIgnored(workspace: Workspace): Promise<string> {
  const ignored = await ignoredFiles(workspace);
  if (ignored.length === 0) return "";
  return ` It wrote only files that git ignores: ${someFiles(ignored)}.`;
}
