import { asError, type ErrorKind, LmctlError, WORK_FAILURES } from "../error.ts";
import { isAncestor } from "../git/mod.ts";
import { notify } from "../notify/mod.ts";
import { checksFor, combineChecks } from "../policy/mod.ts";
import { type Caller, stoppable } from "../runtime/mod.ts";
import type { Slot } from "../schedule/mod.ts";
import {
  roundsOf,
  setMemberSession,
  taskById,
  taskNamed,
  type TaskRow,
  taskTexts,
  updateTask,
  worktreeAround,
} from "../store/mod.ts";
import type { AddressedMember } from "../teamfile/mod.ts";
import { localTime } from "../time.ts";
import { runWork, type WorkProgress, type WorkStage } from "../work/mod.ts";
import { removeWorktree, syncWorktree } from "../worktree/mod.ts";
import { updateBlocked } from "./backlog.ts";
import { hasLanded, landTask } from "./landing.ts";
import { taskInstructions, taskMessage } from "./task_prompt.ts";
import { TaskRun } from "./task_run.ts";
import { openTaskSession, type TaskSession } from "./task_session.ts";
import { afterOf } from "./task_view.ts";

/** The failures that are a task's own. Any other would strike the next task too. */
const OWN_FAILURES: readonly ErrorKind[] = [
  ...WORK_FAILURES,
  "timeout",
  "interrupted",
  "provider_error",
  "session_not_found",
];
/** So many failures of the provider in a row mean that it is down, whatever the tasks are. */
const MOST_PROVIDER_FAILURES = 3;
/** How long a limit that names no reset time is waited for. */
const PATIENCE_MS = 8 * 3_600_000;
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

  // A failure after the branch has moved can't take the landing back.
  const landed = error ? await hasLanded(store, task.id) : taskById(store, task.id).landingCommit;
  if (error && !landed) return recordFailure(run, task, error);
  const ended = { endedAt: Date.now(), stopRequested: 0, feedback: null };
  run.update(task.id, { ...ended, state: landed ? "landed" : "unchanged" });
  slot.release();
  await clearAway(run, task.id);
}

/** Removes the worktree of a task that has landed or changed nothing. */
export async function clearAway({ store, options }: TaskRun, id: number): Promise<void> {
  const worktree = worktreeAround(store, taskById(store, id).worktree ?? "");
  try {
    if (worktree) await removeWorktree(store, worktree);
    updateTask(store, id, { worktree: null, branch: null });
  } catch (thrown) {
    options.listener?.warned?.(asError(thrown).explanation);
  }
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
  const judged = Math.max(roundsOf(store, "task", id).at(-1)?.number ?? 0, task.roundsBefore);
  const resume: WorkProgress = {
    round: judged + 1,
    roundsBefore: task.roundsBefore,
    base: tip.tree,
    feedback: texts.feedback ?? undefined,
    reply: task.answered ? texts.reply ?? "" : undefined,
  };
  let stage: WorkStage = "turn";

  await runWork(caller, member, {
    kind: "task",
    checks,
    resume,
    waitMs: Infinity,
    retry: { waitUntil: until, probe: { firstMs: 1000, totalMs: PATIENCE_MS } },
    async request() {
      // The worktree may be an earlier run's, and only now is it free of that run's processes.
      await syncWorktree(worktree, tip.commit);
      updateTask(store, id, { baseCommit: tip.commit });
      return {
        text: taskMessage(task, texts),
        session: "either",
        systemPrompt: taskInstructions(member, checksFor(checks, grant, true)),
        budgets: run.budgets,
        timeoutMs,
        idleTimeoutMs,
        watch: listener?.watch?.(name),
      };
    },
    began(now, { round, reply }) {
      stage = now;
      if (reply !== undefined) run.providerFailures = 0;
      const answer = reply === undefined ? { answered: 0 } : { answered: 1, reply };
      run.update(id, {
        ...answer,
        state: STATES[now],
        rounds: round,
        errorKind: null,
        reason: null,
      });
    },
    roundFailed: ({ feedback }) => updateTask(store, id, { feedback, answered: 0 }),
    land(submission) {
      run.update(id, { state: "landing" });
      return landTask(submission, { task, worktree, branch });
    },
    pausing({ kind, message }, at) {
      run.limitedUntil.set(from.member.id, at);
      const reason = `trying again at ${localTime(at)}: ${message}`;
      run.update(id, { state: "waiting", errorKind: kind, reason });
      slot.release();
    },
    async resuming() {
      await slot.retake();
      run.update(id, { state: STATES[stage], errorKind: null, reason: null });
    },
  });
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

function recordFailure(run: TaskRun, task: TaskRow, error: LmctlError): void {
  const { store, caller, team } = run;
  const isDown = error.kind === "provider_error" && ++run.providerFailures > MOST_PROVIDER_FAILURES;
  const outcome = { errorKind: error.kind, reason: error.message, stopRequested: 0 };
  if (caller.signal.aborted || isDown || !OWN_FAILURES.includes(error.kind)) {
    if (!caller.signal.aborted) run.fault ??= error;
    return run.update(task.id, { ...outcome, state: "queued" });
  }
  // A retry of a task whose session is gone starts a new one, in the same worktree.
  const { memberId } = taskById(store, task.id);
  if (error.kind === "session_not_found" && memberId) setMemberSession(store, memberId);
  run.update(task.id, { ...outcome, state: "failed", endedAt: Date.now() });
  const text = `Task ${task.name} failed: ${task.title}`;
  notify(caller, { event: "failed", text, team, task: task.name, errorKind: error.kind });
  for (const { id } of store.transaction(() => updateBlocked(store, team))) run.announce(id);
}
