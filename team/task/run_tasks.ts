import { basename } from "node:path";
import { asError, LmctlError } from "../error.ts";
import { notify } from "../notify/mod.ts";
import type { Caller } from "../runtime/mod.ts";
import { type Backlog, type Job, runJobs } from "../schedule/mod.ts";
import {
  ACTIVE_STATES,
  countTasks,
  memberById,
  queuedTasks,
  Store,
  taskById,
  taskNamed,
  type TaskRow,
  tasksOfTeam,
  type TaskState,
} from "../store/mod.ts";
import { type AddressedMember, loadTeam, type Team, type TeamMember } from "../teamfile/mod.ts";
import { outcomeOfTask, updateBlocked } from "./backlog.ts";
import { hasLanded } from "./landing.ts";
import { clearAway, runTask } from "./run_task.ts";
import { checkStart } from "./start_check.ts";
import { TaskRun, type TaskRunOptions } from "./task_run.ts";
import { taskMembers } from "./task_session.ts";
import { afterOf, type TaskView, taskView } from "./task_view.ts";

/** How a `task run` ended. */
export interface TaskRunResult {
  team: string;
  /** Whether every task that wasn't dropped has landed or changed nothing. */
  ok: boolean;
  /** The tasks that this run worked on, and all others that aren't finished. */
  tasks: TaskView[];
  /** What kept more tasks from starting, if anything did. */
  fault?: LmctlError;
}

export const DEFAULT_PARALLEL = 4;
export const MAX_PARALLEL = 64;
const POLL_MS = 250;

/** Works through a team's backlog, taking up what an earlier run left. */
export async function runTasks(caller: Caller, options: TaskRunOptions): Promise<TaskRunResult> {
  const { parallel = DEFAULT_PARALLEL } = options;
  if (!Number.isInteger(parallel) || parallel < 1 || parallel > MAX_PARALLEL) {
    throw new LmctlError(
      "usage",
      `--parallel is ${parallel}, but must be from 1 to ${MAX_PARALLEL}`,
    );
  }
  const startedAt = Date.now();
  using run = new TaskRun(caller, options);
  try {
    await finishLandings(run);
    await begin(run);
    await runJobs(backlogOf(run, parallel), run.caller.signal);
  } catch (thrown) {
    if (!run.caller.signal.aborted) run.fault ??= asError(thrown);
  }

  const { store, team, fault } = run;
  const all = tasksOfTeam(store, team).filter(({ state }) => state !== "dropped");
  const isDone = (task: TaskRow): boolean => outcomeOfTask(task) === "done";
  const tasks = all.filter((task) => !isDone(task) || (task.endedAt ?? 0) >= startedAt)
    .map((task) => taskView(store, task, false));
  const ok = all.every(isDone) && !fault;
  const text = [`The tasks of ${basename(team)}: ${tally(tasks)}`, fault?.message.split("\n")[0]];
  notify(caller, { event: "finished", text: text.filter(Boolean).join(". "), team, ok });
  return { team, ok, tasks, fault };
}

/** `3 landed, 1 failed`. */
export function tally(tasks: readonly Pick<TaskView, "state">[]): string {
  const groups = Map.groupBy(tasks, ({ state }) => state);
  const order: TaskState[] = [
    "landed",
    "unchanged",
    "failed",
    "blocked",
    ...ACTIVE_STATES,
    "queued",
  ];
  return order.filter((state) => groups.has(state))
    .map((state) => `${groups.get(state)?.length} ${state}`).join(", ") || "nothing to do";
}

/** A run may have died between moving the branch and recording that, or before it had tidied up. */
async function finishLandings(run: TaskRun): Promise<void> {
  for (const task of tasksOfTeam(run.store, run.team)) {
    const landed = task.state === "queued" && await hasLanded(run.store, task.id);
    if (landed) run.update(task.id, { state: "landed", reason: null, endedAt: Date.now() });
    if (task.worktree && (landed || outcomeOfTask(task) === "done")) await clearAway(run, task.id);
  }
}

async function begin(run: TaskRun): Promise<void> {
  const { store, options } = run;
  const team = loadTeam(store, run.team);
  const queued = tasksOfTeam(store, run.team, ["queued"]);
  const lines = new Set(queued.map((task) => lineOf(store, task)));
  const anyLine = lines.has(null) || options.follow ? taskMembers(team) : [];
  const members = team.members.filter((member) => lines.has(member.id) || anyLine.includes(member));
  await checkStart(run, team, members);
  const branches = await run.branchNames();
  options.listener?.started?.({ team: run.team, branches, queued: queued.length });
}

function backlogOf(run: TaskRun, parallel: number): Backlog<Job & TaskStart> {
  const { store, options: { until = Infinity, follow = false } } = run;
  const mayStart = (): boolean => !run.fault && Date.now() < until;
  let turn = 0;
  return {
    parallel,
    *pending() {
      let team: Team | undefined;
      for (const task of mayStart() ? queuedTasks(store, run.team) : []) {
        team ??= loadTeam(store, run.team);
        const free = linesFor(run, team, task)
          .filter(({ id }) => (run.limitedUntil.get(id) ?? 0) <= Date.now());
        const member = free[turn % free.length];
        if (member) yield { id: task.name, after: afterOf(task), task, from: { team, member } };
      }
    },
    outcomeOf(name) {
      const task = taskNamed(store, run.team, name);
      return task && outcomeOfTask(task);
    },
    async run({ task: { id }, from }, slot) {
      // Another process may have dropped it since it was read.
      const task = store.transaction(() => {
        const task = taskById(store, id);
        const startedAt = task.startedAt ?? Date.now();
        const start = { state: "running", errorKind: null, reason: null, startedAt } as const;
        if (task.state === "queued") run.update(id, start);
        return task;
      });
      if (task.state !== "queued") return;
      if (lineOf(store, task) === null) turn++;
      await runTask(run, task, { from, slot });
    },
    skip: () => void store.transaction(() => updateBlocked(store, run.team)),
    poll: { everyMs: POLL_MS, staysOpen: () => mayStart() && (follow || isHeldUp(run)) },
  };
}

interface TaskStart {
  task: TaskRow;
  from: AddressedMember;
}

/** Whether queued tasks wait for a limit that no running task is waiting out for them. */
function isHeldUp({ store, team, limitedUntil }: TaskRun): boolean {
  return limitedUntil.values().some((at) => at > Date.now() - POLL_MS) &&
    countTasks(store, team).queued !== undefined;
}

/** The member whose line a task has started on or is meant for, if any. */
function lineOf(store: Store, { memberId, forId }: TaskRow): number | null {
  return memberId === null ? forId : memberById(store, memberId).madeFromId;
}

function linesFor({ store }: TaskRun, team: Team, task: TaskRow): TeamMember[] {
  const id = lineOf(store, task);
  const own = team.members.filter((member) => member.id === id);
  // If its line was removed, another takes the task over, in the same worktree.
  return own.length > 0 ? own : taskMembers(team);
}
