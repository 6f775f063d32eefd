/** Makes the work of a pull request's round that one's next commit, and brings the landing branch along. */
import {
  changesBetween,
  commitTree,
  gitOutput,
  scratchCommit,
  treeOf,
} from "../../../base/git/mod.ts";
import {
  commentsOfTask,
  type PendingReply,
  type PullRequestRound,
  type PullRequestRow,
  taskById,
  updatePullRequest,
  updateTask,
  verdictOfTask,
} from "../../../base/store/mod.ts";
import { asError } from "../../../error.ts";
import type { Candidate, Verdict } from "../../../gate/mod.ts";
import type { Submission } from "../../../work/mod.ts";
import type { Entrant } from "../../queue/mod.ts";
import { rebuildInRun } from "../branch/live_rebuild.ts";
import type { OpenTask } from "../work/open_task.ts";
import { commitMessage } from "../work/task_commit.ts";
import type { TaskEnd } from "../work/task_end.ts";
import { parentsFor } from "./proposals.ts";
import { holdCommits } from "./publishing.ts";
import { blankerFor } from "./texts.ts";

interface Passed {
  round: PullRequestRound;
  verdict: Verdict;
  commands: readonly string[];
}

/** Nothing is pushed here. After a kill the same candidate is judged again, and comes here again. */
export async function endRound(
  open: OpenTask,
  submission: Submission,
  { round, verdict, commands }: Passed,
): Promise<TaskEnd> {
  const { run, run: { store }, task, demands } = open;
  const { checkout, tree, message: ofRound } = verdict.candidate;
  const { base, baseBranch } = round;
  const revision = submission.round.number;
  const changedTests = verdict.tests?.files ?? [];
  const [before, now] = [round, taskById(store, task.id)].map((of) =>
    verdictOfTask({ ...task, ...of })
  );
  const verdictJson = JSON.stringify({
    ...now,
    changedTests: [...new Set([...before.changedTests, ...now.changedTests])],
    removedTests: [...new Set([...before.removedTests, ...now.removedTests])],
    failsOldTests: before.failsOldTests || now.failsOldTests,
  });
  run.update(task.id, { state: "landing", message: round.message, verdictJson });
  const message = await commitMessage(open, revision);

  const row = updatePullRequest(store, task.id, { round: { ...round, passed: undefined } });
  const blank = await blankerFor(task, demands);
  const parents = await parentsFor(checkout, { ...row, base });
  const isAdded = `${parents}` === row.head;
  const hasChanged = tree !== await treeOf(checkout, parents[parents.length - 1]);
  const head = hasChanged
    ? await commitTree(checkout, {
      tree,
      parents,
      message: await blank(isAdded ? ofRound : message),
    })
    : row.head;
  await holdCommits(task, { head });
  const said = await blank(submission.reply.replace(/^[*_`]*COMMIT[*_`]*:[^]*/m, ""));
  const reply = replyFor(open, row, { said, hasChanged, changedTests });
  const passed = { head, revision, reply, ...(hasChanged || isAdded) && { base, baseBranch } };
  updatePullRequest(store, task.id, { round: { ...round, passed } });

  const commit = await scratchCommit(checkout, tree, [base]);
  const whole = { checkout, base, commit, tree, message };
  const source = hasChanged ? await replaceLanded(open, whole, { revision, commands }) : undefined;
  if (source) {
    await holdCommits(task, { source });
    updatePullRequest(store, task.id, { source });
  } else {
    const { earlierCommit: landingCommit } = taskById(store, task.id);
    const baseCommit = await gitOutput(checkout, ["rev-parse", `${landingCommit}^`]);
    updateTask(store, task.id, { landingCommit, baseCommit });
  }
  return { state: "landed" };
}

/** Reviewers are answered, and also told of tests that a round has changed since the body was written. */
function replyFor(
  { run: { store }, task }: OpenTask,
  { forgeId }: PullRequestRow,
  what: Pick<PendingReply, "said" | "hasChanged" | "changedTests">,
): PendingReply | undefined {
  const comments = commentsOfTask(store, task.id, "given");
  if (comments.length === 0 && (!forgeId || what.changedTests.length === 0)) return undefined;
  const [thread, ...others] = new Set(comments.map(({ thread }) => thread));
  return {
    ...{ ...what, key: crypto.randomUUID(), answers: comments.map(({ url }) => url) },
    thread: others.length === 0 && thread || undefined,
  };
}

/**
 * Puts all that the pull request changes in the place of the task's commit, and gives the new one.
 * The landing branch has another base and other work. If it doesn't fit there, the old commit stays.
 */
async function replaceLanded(
  open: OpenTask,
  whole: Candidate,
  { revision, commands }: { revision: number; commands: readonly string[] },
): Promise<string | undefined> {
  const { run, run: { store, team }, task, caller, slot, branch: { checkout, name } } = open;
  if (task.taken) return undefined;
  slot.release();
  open.place[Symbol.dispose]();
  const demands = { ...open.demands, commands, skip: ["guards", "hooks", "old tests"] as const };
  const of = { taskId: task.id, round: revision };
  const entrant: Entrant = {
    ...{ candidate: whole, paths: [], signal: caller.signal },
    judge: (merged, trial) => run.gate.judge(merged, demands, { ...trial, of }),
    landing: ({ commit, base }) =>
      updateTask(store, task.id, { landingCommit: commit, baseCommit: base }),
  };
  const request = { revision: { taskId: task.id, entrant } };
  const outcome = await rebuildInRun(run, { team, checkout, name }, request).catch((thrown) => {
    caller.signal.throwIfAborted();
    return void run.options.listener?.warned?.(asError(thrown).explanation);
  });
  if (outcome?.state !== "landed" || !outcome.merged) {
    const text =
      `${name} keeps the earlier commit of ${task.name}: its pull request's doesn't fit there`;
    return void run.options.listener?.noticed?.(text);
  }
  const { base, commit } = outcome.merged;
  const { count: files, added, removed } = await changesBetween(checkout, base, commit);
  updateTask(store, task.id, { files, added, removed });
  return commit;
}
