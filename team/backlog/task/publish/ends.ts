/** What becomes of a task whose pull request is no longer open. */
import { isAncestor, treeOf } from "../../../base/git/mod.ts";
import {
  type PullRequestRow,
  taskById,
  type TaskRow,
  updateTask,
} from "../../../base/store/mod.ts";
import { asError } from "../../../error.ts";
import { teamName } from "../../../members/teamfile/mod.ts";
import { isActive } from "../../../talk/member/mod.ts";
import { refName } from "../../../workspace/mod.ts";
import type { PullRequestStatus } from "../../forge/mod.ts";
import { landedAgain } from "../branch/fates.ts";
import { dropTasks } from "../drop_tasks.ts";
import { updateBlocked } from "../task_order.ts";
import { replay, revised } from "./proposals.ts";
import { type Look, releaseCommits } from "./publishing.ts";
import { abandonRound } from "./rounds.ts";

const UNOPENED = {
  state: "unopened",
  forgeId: undefined,
  number: undefined,
  url: undefined,
  openedOn: undefined,
  commentsMark: undefined,
  checksMark: undefined,
} as const;

/** The row for a task's next pull request, on a branch of its own. It isn't stored yet. */
export function nextRow(look: Look, task: TaskRow, last?: PullRequestRow): PullRequestRow {
  const earlier = last?.number ? [...last.earlier, last.number] : [];
  // Colleagues share the remote, and may well have teams and tasks of the same names.
  const name = [
    refName(task.name),
    task.folderKey,
    ...earlier.length > 0 ? [earlier.length + 1] : [],
  ];
  return {
    ...{ ...UNOPENED, taskId: task.id, earlier, draft: look.draft },
    branch: `lmctl/${refName(teamName(task.team))}/${name.join("-")}`,
    ...{ baseBranch: look.base, base: "", source: "", revision: 0, isShared: false },
    ...{ roundsAlone: 0, failing: [], actedOn: [], replies: [] },
  };
}

/** Records how a pull request stands, and what follows from that for its task. */
export async function noteStatus(
  look: Look,
  row: PullRequestRow,
  status: PullRequestStatus,
): Promise<void> {
  const { rows, store } = look;
  const task = taskById(store, row.taskId);
  const { state, baseBranch } = status;
  const moved = baseBranch === row.openedOn ? {} : { baseBranch, openedOn: baseBranch };
  if (state === "open") {
    if (moved.baseBranch || row.state !== state) rows.update(row, { ...moved, state });
  } else if (state === "orphaned") {
    // GitHub can neither reopen such a pull request nor give it another base.
    const replies = row.replies.map((reply) => ({ ...reply, thread: undefined }));
    rows.update(row, { ...UNOPENED, earlier: [...row.earlier, row.number ?? 0], replies });
    look.tell(
      `${row.url} was closed when its base branch was deleted, so ${task.name} gets another`,
    );
  } else if (state === "closed" || rows.isDry) {
    if (row.state !== state) rows.update(row, { ...moved, state, trouble: undefined });
  } else await noteMerge(look, rows.update(row, { ...moved, state, trouble: undefined }), status);
}

/** Drops the tasks of the pull requests that were closed, with one rebuild of the branch. */
export async function dropClosed(look: Look, closed: readonly PullRequestRow[]): Promise<void> {
  const { store, team, caller, rows, options: { listener } } = look;
  const tasks = closed.map(({ taskId }) => taskById(store, taskId));
  // The person may have taken it in some other way, and closed the pull request for that reason.
  const ids = tasks.filter(({ taken, state }) => !taken && state !== "dropped").map((t) => t.name);
  const reason = "its pull request was closed";
  const refusal = await dropTasks(caller, { team, ids, reason, listener }).then(() => {}, asError);
  caller.signal.throwIfAborted();
  for (const [at, row] of closed.entries()) {
    const { name } = tasks[at];
    const cause = refusal && `it was closed, but ${name} can't be dropped: ${refusal.explanation}`;
    if (!cause) {
      await abandonRound(look, row.taskId);
      rows.update(row, { isSettled: true, trouble: undefined });
      await releaseCommits(tasks[at]);
      look.tell(`${row.url} was closed${ids.includes(name) ? `, so ${name} is dropped` : ""}`);
    } else if (cause !== row.trouble?.cause) {
      // The next look tries again, and the other pull requests needn't wait for that.
      rows.update(row, { trouble: { cause, needsYou: true, since: Date.now() } });
      look.tell(`${row.url}: ${cause}`);
    }
  }
}

async function noteMerge(
  look: Look,
  given: PullRequestRow,
  status: PullRequestStatus,
): Promise<void> {
  const { rows, store } = look;
  await abandonRound(look, given.taskId);
  const [row, task] = [rows.of(given.taskId) ?? given, taskById(store, given.taskId)];
  const merged = await lastMerged(look, task, { row, status });
  if (merged) {
    const { head, source, revision } = row;
    rows.put({ ...nextRow(look, task, row), base: merged, head, source, revision });
    return look.tell(
      `${row.url} was merged without the last changes of ${task.name}, which get another`,
    );
  }
  store.transaction(() => {
    const now = taskById(store, task.id);
    // It may have been dropped here, or have left the branch with a task that was.
    const isBack = now.state !== "landed" && now.approvedRound !== null && !isActive(now);
    updateTask(store, task.id, { ...isBack && landedAgain(now), taken: 1 });
    updateBlocked(store, task.team);
    rows.update(row, { isSettled: true, ...task.state === "landed" && { revision: task.rounds } });
  });
  await releaseCommits(task);
  look.tell(`${row.url} was merged, so ${task.name} is taken`);
}

/** If a merge came too early to have all of the task's work, this gives the last commit that it has. */
async function lastMerged(
  look: Look,
  task: TaskRow,
  { row, status }: { row: PullRequestRow; status: PullRequestStatus },
): Promise<string | undefined> {
  const { remote, remote: { checkout } } = look;
  const { head = "", lease = head } = row;
  const isRevised = task.state === "landed" && task.rounds !== row.revision;
  if ((status.head === head && !isRevised) || !status.mergedAs || task.taken) return undefined;
  for (const commit of [status.head, status.mergedAs]) {
    await remote.fetch(status.baseBranch, commit);
  }
  const merged = await isAncestor(checkout, head, status.head)
    ? head
    : await isAncestor(checkout, status.head, head)
    ? status.head
    : lease;
  const to = isRevised ? (await revised(look, task, row)).tree : head;
  const { tree } = await replay(look, { from: merged, to, onto: status.mergedAs });
  return tree === await treeOf(checkout, status.mergedAs) ? undefined : merged;
}
