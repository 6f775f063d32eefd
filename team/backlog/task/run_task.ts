import { asError, LmctlError } from "../../error.ts";
import { isAncestor } from "../../base/git/mod.ts";
import { checksFor, combineChecks, DEFAULT_PROBE, DEFAULT_ROUNDS } from "../../base/policy/mod.ts";
import { type Caller, stoppable } from "../../programs/runtime/mod.ts";
import type { Slot } from "../schedule/mod.ts";
import {
  roundsOf,
  taskById,
  taskNamed,
  type TaskRow,
  taskTexts,
  updateTask,
} from "../../base/store/mod.ts";
import type { AddressedMember, TeamMember } from "../../members/teamfile/mod.ts";
import { localTime } from "../../time.ts";
import { runWork, type WorkProgress, type WorkStage } from "../../work/mod.ts";
import { hasLanded, landTask } from "./landing.ts";
import { clearAway, recordFailure, recordSuccess } from "./task_end.ts";
import { taskInstructions, taskMessage } from "./task_prompt.ts";
import { isPause, pauseForAnswer } from "./task_questions.ts";
import { TaskRun } from "./task_run.ts";
import { openTaskSession, type TaskSession } from "./task_session.ts";
import { afterOf } from "./task_view.ts";
import { catchUp, undoStrayWrites } from "./task_worktree.ts";

const STATES = { turn: "running", check: "checking", review: "reviewing" } as const;

/** Takes a task from wherever it was left to its end, and records that end. */
export async function runTask(
  run: TaskRun,
  task: TaskRow,
  { from, slot }: { from: AddressedMember; slot: Slot },
): Promise<void> {
  const { store } = run;
  using stop = stoppable(run.caller, () => taskById(store, task.id).stopRequested === 1);
  const error = await work(run, task, { from, slot, caller: stop.caller }).catch(asError);

  if (error && isPause(error)) return run.awaitAnswer(task.id);
  // A failure after the branch has moved can't take the landing back.
  if (error && !await hasLanded(store, task.id)) {
    // A person may edit the worktree next. If this fails, the task's next start does it.
    await undoStrayWrites(store, task.id).catch(asError);
    return recordFailure(run, task, error);
  }
  recordSuccess(run, task.id);
  slot.release();
  await clearAway(run, task.id);
}

async function work(
  run: TaskRun,
  task: TaskRow,
  { from, slot, caller }: { from: AddressedMember; slot: Slot; caller: Caller },
): Promise<void> {
  const { store, options: { timeoutMs, idleTimeoutMs, until = Infinity, listener } } = run;
  const { id, name } = task;
  const session = await openTaskSession(run, from, { name, taskId: id, caller });
  const { member, grant, worktree, branch, tip } = session;
  const { path, checkout } = worktree;
  const place = { worktree: path, branch: worktree.branch, checkout, landingBranch: branch.name };
  run.update(id, { ...place, memberId: member.id });
  await refuseMissingWork(run, task, session);

  const texts = taskTexts(store, id);
  const own = { commands: task.checkCommand === null ? [] : [task.checkCommand] };
  const checks = combineChecks(run.checks, own);
  const resume: WorkProgress = {
    round: nextRound(run, task, from.member),
    roundsBefore: task.roundsBefore,
    base: tip.tree,
    feedback: texts.feedback ?? undefined,
    reply: task.answered ? texts.reply ?? "" : undefined,
  };
  const setUp = { setup: grant.setup, dir: member.line.sessionDir ?? path };
  const landing = { task, worktree, branch, setUp };
  let stage: WorkStage = "turn";

  await runWork(caller, member, {
    kind: "task",
    checks,
    resume,
    waitMs: Infinity,
    retry: { waitUntil: until, probe: DEFAULT_PROBE },
    async request(claim) {
      // The worktree may be an earlier run's, and only now is it free of that run's processes.
      await undoStrayWrites(store, id);
      await catchUp(caller, landing, tip);
      return {
        text: taskMessage(task, texts),
        session: "either",
        systemPrompt: taskInstructions(claim, checksFor(checks, grant, true)),
        budgets: run.budgets,
        timeoutMs,
        idleTimeoutMs,
        watch: listener?.watch?.(name),
      };
    },
    began(now, { round, reply, tree }) {
      stage = now;
      if (now === "check") pauseForAnswer(store, member.id);
      if (now === "check") updateTask(store, id, { judgedTree: tree ?? null });
      const answer = reply === undefined ? { answered: 0 } : { answered: 1, reply };
      run.update(id, {
        ...answer,
        state: STATES[now],
        rounds: round,
        errorKind: null,
        reason: null,
      });
    },
    roundFailed({ feedback }) {
      run.providerFailures = 0;
      updateTask(store, id, { feedback, answered: 0, judgedTree: null });
    },
    land(submission) {
      run.providerFailures = 0;
      run.update(id, { state: "landing" });
      return landTask(submission, landing);
    },
    pausing({ kind, message }, at) {
      run.limitedUntil.set(from.member.id, at);
      const reason = `trying again at ${localTime(at)}: ${message}`;
      run.update(id, { state: "waiting", errorKind: kind, reason });
      slot.release();
    },
    async resuming() {
      // The limit may have lifted before its reset, and then the queued tasks needn't wait either.
      run.limitedUntil.delete(from.member.id);
      await slot.retake();
      run.update(id, { state: STATES[stage], errorKind: null, reason: null });
    },
  });
}

/** The round to go on with. A run may have died between a task's last round and its failure. */
function nextRound({ store, checks }: TaskRun, task: TaskRow, { line }: TeamMember): number {
  const last = roundsOf(store, "task", task.id).findLast(({ failure }) => failure);
  if (!last?.failure || last.number <= task.roundsBefore) return task.roundsBefore + 1;
  const most = checks.rounds ?? line.rounds ?? DEFAULT_ROUNDS;
  if (last.number - task.roundsBefore < most) return last.number + 1;
  throw new LmctlError(last.failure.kind, last.failure.message);
}

/** A task starts from the work of those before it, which an earlier run may have landed elsewhere. */
async function refuseMissingWork(run: TaskRun, task: TaskRow, session: TaskSession): Promise<void> {
  const { branch, tip } = session;
  for (const name of afterOf(task)) {
    const { checkout, landingBranch, landingCommit } = taskNamed(run.store, run.team, name) ?? {};
    if (!landingCommit || checkout !== branch.checkout || landingBranch === branch.name) continue;
    if (await isAncestor(checkout, landingCommit, tip.commit)) continue;
    throw new LmctlError(
      "invalid",
      `Task ${task.name} needs ${name}, which isn't on ${branch.name}`,
      {
        hint: `run with --into ${landingBranch}, or merge that branch first`,
      },
    );
  }
}
