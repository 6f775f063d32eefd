/**
 * The rounds that a pull request asks for. Each is a revision of the landed task, but it works on the
 * pull request's files, which the comments and the failures are about, and not on the landing branch's.
 */
import { scratchCommit } from "../../../base/git/mod.ts";
import { DEFAULT_ROUNDS } from "../../../base/policy/mod.ts";
import {
  moveComments,
  type PullRequestRow,
  taskById,
  type TaskRow,
  taskTexts,
  updateTask,
  verdictOfTask,
} from "../../../base/store/mod.ts";
import { LmctlError } from "../../../error.ts";
import { loadTeam } from "../../../members/teamfile/mod.ts";
import { command, count } from "../../../words.ts";
import { holdCommit, queueRevision } from "../branch/fates.ts";
import { withdrawRevision } from "../drop_tasks.ts";
import { updateBlocked } from "../task_order.ts";
import { lineOf } from "../task_view.ts";
import { parentsFor } from "./proposals.ts";
import { holdCommits, type Look } from "./publishing.ts";
import { settleRound } from "./round_state.ts";

export interface RoundRequest {
  row: PullRequestRow;
  /** What changes in the row as the round is queued. Its base counts only once the round has passed. */
  change: Pick<PullRequestRow, "base" | "baseBranch"> & Partial<PullRequestRow>;
  /** The comments that it answers are those that are `new`. */
  isForComments?: boolean;
  /** The files that the agent begins with. */
  work: { tree: string; conflicts: string[] };
  note: string;
  /** The reason for the round, for a person. It begins with a small letter. */
  what: string;
}

/** Queues a round, with all that it answers, in one transaction. It throws if the task needs a person. */
export async function queueRound(look: Look, task: TaskRow, request: RoundRequest): Promise<void> {
  const { store, rows, remote: { checkout } } = look;
  const { row, change: { base, baseBranch, ...change }, isForComments, work, note, what } = request;
  const { roundsAlone } = { ...row, ...change };
  refuseMoreRounds(look, task, { roundsAlone, what });
  const onto = (await parentsFor(checkout, { ...row, ...change, base })).at(-1) ?? base;
  const candidate = await scratchCommit(checkout, work.tree, [onto]);
  await holdCommit(checkout, candidate);
  await holdCommits(task, { head: change.head, source: change.source });
  const isQueued = store.transaction(() => {
    const now = taskById(store, task.id);
    const [{ state, rounds, dropRequest }, verdict] = [now, verdictOfTask(now)];
    if (state !== "landed" || rounds !== task.rounds || dropRequest !== null) return false;
    const { message } = taskTexts(store, task.id);
    const round = { base, baseBranch, onto, message, verdictJson: JSON.stringify(verdict) };
    rows.update(row, { ...change, round, roundsAlone: roundsAlone + 1, trouble: undefined });
    if (isForComments) moveComments(store, task.id, { from: "new", to: "given" });
    queueRevision(store, task.id, note);
    const withConflicts = JSON.stringify({ ...verdict, conflicts: work.conflicts });
    updateTask(store, task.id, { candidate, baseCommit: onto, verdictJson: withConflicts });
    // A folder that is still there has the landing branch's files.
    updateTask(store, task.id, { treeToRestore: candidate });
    return true;
  });
  if (!isQueued) return;
  look.tell(`${task.name} gets another round: ${what}`);
  look.queued?.(task.id);
}

export function refuseMoreRounds(
  { store, team, checks }: Look,
  task: TaskRow,
  { roundsAlone, what }: { roundsAlone: number; what: string },
): void {
  const line = loadTeam(store, team).members.find(({ id }) => id === lineOf(store, task))?.line;
  if (roundsAlone < (checks.rounds ?? line?.rounds ?? DEFAULT_ROUNDS)) return;
  const after = `after ${count(roundsAlone, "round")} with no word from a person`;
  throw new LmctlError("invalid", `${after}, ${what}`, {
    hint: `a review, a push or ${command("task", "retry", task.name, "NOTE")} sets it going again`,
  });
}

/** Queues a round again that has failed. It goes on in its folder, with a new note. */
export function resumeRound(look: Look, { id, name }: TaskRow, note: string): void {
  const { store, team } = look;
  const isQueued = store.transaction(() => {
    const { state, rounds: roundsBefore } = taskById(store, id);
    if (state !== "failed") return false;
    const cleared = { errorKind: null, reason: null, endedAt: null };
    updateTask(store, id, { ...cleared, state: "queued", roundsBefore, note });
    moveComments(store, id, { from: "new", to: "given" });
    updateBlocked(store, team);
    return true;
  });
  if (!isQueued) return;
  look.tell(`${name} gets another round: it has a new comment`);
  look.queued?.(id);
}

/** Ends the round of a pull request that is no longer open. The task is then as it had landed. */
export async function abandonRound({ store, caller }: Look, taskId: number): Promise<void> {
  if (!settleRound(store, taskId)) return;
  await withdrawRevision(caller, taskId);
  settleRound(store, taskId);
}
