import type { Backlog, Job } from "../../schedule/mod.ts";
import {
  queuedTasksWithAsks,
  taskById,
  taskNamed,
  type TaskRow,
  tasksToConsider,
  tasksToDrop,
} from "../../../base/store/mod.ts";
import { type AddressedMember, loadTeam, type Team } from "../../../members/teamfile/mod.ts";
import { sleep } from "../../../time.ts";
import { runTask } from "../work/run_task.ts";
import { linesFor } from "../task_lines.ts";
import { outcomeOfTask, updateBlocked } from "../task_order.ts";
import { openAskOf } from "../task_asks.ts";
import { DEFAULT_PARALLEL, type TaskRun } from "./task_run.ts";
import { afterOf, lineOf } from "../task_view.ts";

/** A task that may start, and the line that it would run on. */
interface TaskJob extends Job {
  task: TaskRow;
  from: AddressedMember;
}

const POLL_MS = 250;
/** Many tasks that start together reach each step together, and there wait for each other's git. */
const STAGGER_MS = 100;
/** Agents that ran further ahead of the checks would be paid for work on an ever older branch. */
const MOST_WAITING = 32;

/** A team's queued tasks, as the scheduler takes them. Other processes may add and drop some. */
export function backlogOf(run: TaskRun, parallel: number): Backlog<TaskJob> {
  const { store, options: { until = Infinity, follow = false } } = run;
  const mayStart = (): boolean => !run.fault && Date.now() < until;
  let [linesTaken, started] = [0, 0];
  /** The store's revision when it last had no task to consider. Thousands may only be waiting. */
  let idleAt: string | undefined;
  return {
    parallel,
    mostUnderWay: parallel + run.gate.slots.limit + MOST_WAITING,
    *pending() {
      const revision = store.revision();
      if (!mayStart() || revision === idleAt) return;
      idleAt = revision;
      let team: Team | undefined;
      for (const task of tasksToConsider(store, run.team)) {
        idleAt = undefined;
        if (!run.covers(task) || openAskOf(store, task)) continue;
        team ??= loadTeam(store, run.team);
        const free = linesFor(run, team, task)
          .filter(({ id }) => (run.limitedUntil.get(id) ?? 0) <= Date.now());
        const member = free[linesTaken % free.length];
        if (member) yield { id: task.name, after: afterOf(task), task, from: { team, member } };
      }
    },
    outcomeOf(name) {
      const task = taskNamed(store, run.team, name);
      return task && outcomeOfTask(task);
    },
    async run({ task: { id }, from }, slot) {
      const late = ++started <= parallel ? started - DEFAULT_PARALLEL : 0;
      if (late > 0) await sleep(late * STAGGER_MS, run.caller.signal);
      if (late > 0 && !mayStart()) return;
      // Another process may have dropped it since it was read.
      const task = store.transaction(() => {
        const task = taskById(store, id);
        const startedAt = task.startedAt ?? Date.now();
        const start = { state: "running", errorKind: null, reason: null, startedAt } as const;
        // A request to stop that is still there was meant for an earlier try.
        if (task.state === "queued") run.update(id, { ...start, stopRequested: 0, runner: null });
        return task;
      });
      if (task.state !== "queued") return;
      if (lineOf(store, task) === null) linesTaken++;
      await runTask(run, task, { from, slot });
    },
    skip: () => void store.transaction(() => updateBlocked(store, run.team)),
    poll: {
      everyMs: POLL_MS,
      staysOpen: () =>
        mayStart() &&
        (follow || isHeldUp(run) || expectsAnswer(run) || tasksToDrop(store, run.team).length > 0),
    },
  };
}

/** Whether queued tasks wait for a limit that no running task is waiting out for them. */
function isHeldUp(run: TaskRun): boolean {
  return run.limitedUntil.values().some((at) => at > Date.now() - POLL_MS) &&
    tasksToConsider(run.store, run.team).some((task) => run.covers(task));
}

function expectsAnswer(run: TaskRun): boolean {
  return Date.now() < run.answersExpectedUntil &&
    queuedTasksWithAsks(run.store, run.team).some((task) => run.covers(task));
}
