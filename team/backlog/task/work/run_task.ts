import { isAncestor } from "../../../base/git/mod.ts";
import { checksFor, DEFAULT_PROBE, DEFAULT_ROUNDS } from "../../../base/policy/mod.ts";
import {
  roundsOf,
  taskById,
  type TaskRow,
  taskTexts,
  updateTask,
} from "../../../base/store/mod.ts";
import { asError, LmctlError } from "../../../error.ts";
import type { AddressedMember, TeamMember } from "../../../members/teamfile/mod.ts";
import { stoppable } from "../../../programs/runtime/mod.ts";
import { localTime } from "../../../time.ts";
import { stoppingItsGits } from "../../../turn/claim/mod.ts";
import { Author, findReviewer, type Judge, runRounds, type WorkEvent } from "../../../work/mod.ts";
import { rebaseWorkspace } from "../../../workspace/mod.ts";
import type { Slot } from "../../schedule/mod.ts";
import { noteBaseAtLanding } from "../branch/base.ts";
import { settleLanding } from "../branch/has_landed.ts";
import { refuseRemovedWork, roundOfReturn } from "../branch/revision.ts";
import { escalate } from "../hand_over.ts";
import { makeSessionFolder, type OpenTask, openTask, setUpTask } from "./open_task.ts";
import { isPause } from "../task_asks.ts";
import { clearAway, recordEnd, recordFailure, type TaskEnd } from "./task_end.ts";
import { troubleWithFiles } from "./task_folder.ts";
import { judgeTask } from "./task_judge.ts";
import { grantForTasks } from "../task_lines.ts";
import { taskInstructions, taskMessage } from "./task_prompt.ts";
import type { TaskRun } from "../run/task_run.ts";
import { tasksBefore } from "../task_view.ts";

const STATES = { turn: "running", check: "checking", review: "reviewing" } as const;

/** Takes a task from wherever it was left to its end, and records that end. */
export async function runTask(
  run: TaskRun,
  task: TaskRow,
  { from, slot }: { from: AddressedMember; slot: Slot },
): Promise<void> {
  const { store } = run;
  using stop = stoppable(run.caller, () => taskById(store, task.id).stopRequested === 1);
  let end = await stoppingItsGits(
    stop.caller,
    () => run.options,
    () => openTask(run, task, { from, caller: stop.caller, slot }).then((open) => work(open, from)),
  ).catch(asError);

  if (end instanceof LmctlError) {
    if (isPause(end)) return run.awaitAnswer(task.id);
    // A failure after the branch has moved can't take the landing back.
    if (!await settleLanding(store, task.id)) {
      if (!escalate(run, task.id, end)) recordFailure(run, task, end);
      return;
    }
    end = { state: "landed" };
  }
  if (end.state === "landed") await noteBaseAtLanding(store, task.id);
  recordEnd(run, task.id, end);
  slot.release();
  if (end.state === "landed" || !end.keepsFolder) await clearAway(run, task.id);
}

async function work(open: OpenTask, from: AddressedMember): Promise<TaskEnd> {
  const { run, caller, task, member, workspace, checks, tip, slot } = open;
  using _place = open.place;
  const { store, options: { timeoutMs, idleTimeoutMs, until = Infinity, listener } } = run;
  await refuseMissingWork(open);
  await refuseRemovedWork(store, task, open.branch);
  const allChecks = checksFor(checks, grantForTasks(caller, from), true);
  const texts = taskTexts(store, task.id);
  const round = roundOfReturn(store, task) ?? nextRound(run, task, from.member);
  const reply = task.candidateRound === round ? texts.reply ?? "" : undefined;
  // The first set-up may take long, and has no need of the session.
  if (task.rounds === 0) await rebaseWorkspace(workspace, tip).then(() => setUpTask(open));

  using author = new Author(caller, member, {
    kind: "task",
    checks,
    waitMs: Infinity,
    retry: { waitUntil: until, probe: DEFAULT_PROBE },
    listen: recorderOf(open, from.member.id),
    async request(claim) {
      // The folder may be an earlier run's, and only now is it free of that run's processes.
      if (reply === undefined) await rebaseWorkspace(workspace, tip).catch(troubleWithFiles);
      makeSessionFolder(open);
      return {
        text: taskMessage(task, texts),
        session: "either",
        systemPrompt: taskInstructions(claim, allChecks),
        budgets: run.budgets,
        timeoutMs,
        idleTimeoutMs,
        watch: listener?.watch?.(task.name),
      };
    },
  });
  let end: TaskEnd | undefined;
  const judge: Judge = {
    async prepare(prepared) {
      for (const address of allChecks.reviewers) findReviewer(prepared, address);
      await setUpTask(open).catch((thrown) => {
        // Only a first set-up fails in its own right. Later, the trouble is with the agent's files.
        if (asError(thrown).details.setup) throw thrown;
        troubleWithFiles(thrown);
      });
      return true;
    },
    beforeNextRound() {
      run.update(task.id, { state: "running" });
      return slot.retake(caller.signal);
    },
    async judge(submission) {
      const outcome = await judgeTask(open, submission);
      run.providerFailures = 0;
      if ("state" in outcome) return void (end = outcome);
      makeSessionFolder(open);
      return outcome;
    },
  };
  const { roundsBefore } = task;
  const progress = { round, roundsBefore, reply, feedback: texts.feedback ?? undefined };
  await caller.runtime.track(runRounds(author, judge, progress));
  if (!end) throw new Error(`task ${task.name} passed without being judged`);
  return end;
}

/** Keeps the task's row up to date. While the task waits for a limit, another can have its slot. */
function recorderOf(
  { run, caller, task: { id }, slot, place }: OpenTask,
  lineId: number,
): (event: WorkEvent) => unknown {
  const going = { errorKind: null, reason: null };
  let state: TaskRow["state"] = "running";
  return (event) => {
    switch (event.type) {
      case "began":
        state = STATES[event.stage];
        return run.update(id, { ...going, state, rounds: event.round });
      case "refused": {
        const roundsBefore = taskById(run.store, id).roundsBefore + (event.isFree ? 1 : 0);
        return updateTask(run.store, id, { feedback: event.feedback, roundsBefore });
      }
      case "paused": {
        const { failure: { kind, message }, until } = event;
        run.limitedUntil.set(lineId, until);
        const reason = `trying again at ${localTime(until)}: ${message}`;
        run.update(id, { state: "waiting", errorKind: kind, reason });
        // Nobody is to wait for hours behind a conflict that it was resolving.
        place[Symbol.dispose]();
        return slot.release();
      }
      case "resumed":
        // The limit may have lifted before its reset, and then the queued tasks needn't wait either.
        run.limitedUntil.delete(lineId);
        return slot.retake(caller.signal).then(() => run.update(id, { ...going, state }));
    }
  };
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
async function refuseMissingWork({ run, task, branch, tip }: OpenTask): Promise<void> {
  for (const needed of tasksBefore(run.store, task)) {
    const { name, checkout, landingBranch, landingCommit, takenIn } = needed;
    if (
      !landingCommit || takenIn || checkout !== branch.checkout || landingBranch === branch.name
    ) continue;
    if (await isAncestor(checkout, landingCommit, tip)) continue;
    throw new LmctlError(
      "invalid",
      `Task ${task.name} needs ${name}, which isn't on ${branch.name}`,
      {
        hint: `run with --into ${landingBranch}, or merge that branch first`,
      },
    );
  }
}
