import { commitsBetween } from "../../../base/git/mod.ts";
import { checksFor } from "../../../base/policy/mod.ts";
import type { Refusal } from "../../../gate/mod.ts";
import type { Submission } from "../../../work/mod.ts";
import { landCandidate } from "../landing.ts";
import type { OpenTask } from "../open_task.ts";
import type { TaskEnd } from "../task_end.ts";
import { withTaskId } from "./trailers.ts";

/** A commit that has left the branch was judged before it first landed, so it only joins the queue. */
export async function landAgain(
  open: OpenTask,
  submission: Submission,
): Promise<TaskEnd | Refusal> {
  const { task, branch: { checkout } } = open;
  const commit = task.earlierCommit ?? "";
  const [{ tree, parents: [base], message }] = await commitsBetween(checkout, {
    from: [`${commit}^`],
    to: [commit],
  });
  const candidate = { checkout, base, commit, tree, message: withTaskId(message, task) };
  submission.round.commit = commit;
  return await landCandidate(open, submission, {
    verdict: { candidate, doubts: [], isUnchecked: true },
    checks: checksFor(open.checks, submission.prepared.grant, true),
    isReturning: true,
    landing(): void {},
  });
}
