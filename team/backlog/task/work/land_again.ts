import { readCommit, SCRATCH_MESSAGE } from "../../../base/git/mod.ts";
import { checksFor } from "../../../base/policy/mod.ts";
import type { Refusal } from "../../../gate/mod.ts";
import type { Submission } from "../../../work/mod.ts";
import { landCandidate } from "./landing.ts";
import type { OpenTask } from "./open_task.ts";
import { commitMessage } from "./task_commit.ts";
import type { TaskEnd } from "./task_end.ts";
import { withTaskId } from "../branch/trailers.ts";

/** A commit that has left the branch was judged before it first landed, so it only joins the queue. */
export async function landAgain(
  open: OpenTask,
  submission: Submission,
): Promise<TaskEnd | Refusal> {
  const { task, branch: { checkout } } = open;
  const commit = task.earlierCommit ?? "";
  const { tree, parents: [base], message: old } = await readCommit(checkout, commit);
  // If `git gc` has removed the commit that landed, this is the task's candidate.
  const message = old.trim() === SCRATCH_MESSAGE
    ? await commitMessage(open, submission.round.number)
    : withTaskId(old, task);
  const candidate = { checkout, base, commit, tree, message };
  submission.round.commit = commit;
  return await landCandidate(open, submission, {
    verdict: { candidate, doubts: [], isUnchecked: true },
    checks: checksFor(open.checks, submission.prepared.grant, true),
    isReturning: true,
    landing(): void {},
  });
}
