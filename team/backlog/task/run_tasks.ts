import { basename } from "node:path";
import { asError, LmctlError } from "../../error.ts";
import { notify } from "../../programs/notify/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { runJobs } from "../schedule/mod.ts";
import { type TaskRow, tasksOfTeam } from "../../base/store/mod.ts";
import { loadTeam } from "../../members/teamfile/mod.ts";
import { openRunners, removeDeadCheckouts } from "../../gate/runner/mod.ts";
import { hasLanded } from "./landing.ts";
import { checkStart } from "./start_check.ts";
import { clearAway, recordEnd } from "./task_end.ts";
import { defaultLines, linesFor } from "./task_lines.ts";
import { outcomeOfTask } from "./task_order.ts";
import { backlogOf } from "./task_queue.ts";
import { DEFAULT_PARALLEL, TaskRun, type TaskRunOptions } from "./task_run.ts";
import { tally, type TaskView, taskView } from "./task_view.ts";

/** How a `task run` ended. */
export interface TaskRunResult {
  team: string;
  /** Whether every task that wasn't dropped has landed, or rightly changed nothing. */
  ok: boolean;
  /** The tasks that this run worked on, and all others that aren't finished. */
  tasks: TaskView[];
  /** What kept more tasks from starting, if anything did. */
  fault?: LmctlError;
}

const MOST = { parallel: 64, checks: 1000 };

/** Works through a team's backlog, taking up what an earlier run left. */
export async function runTasks(caller: Caller, options: TaskRunOptions): Promise<TaskRunResult> {
  const { parallel = DEFAULT_PARALLEL } = options;
  refuseBadCount("parallel", parallel);
  refuseBadCount("checks", options.checkSlots ?? 1);
  const startedAt = Date.now();
  const runners = await openRunners(options.runners, {
    owner: caller.runtime.liveness.owner,
    warned: (text) => options.listener?.warned?.(text),
  });
  await using run = new TaskRun(caller, options, runners);
  try {
    await removeDeadCheckouts();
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

function refuseBadCount(flag: keyof typeof MOST, value: number): void {
  if (Number.isInteger(value) && value >= 1 && value <= MOST[flag]) return;
  throw new LmctlError("usage", `--${flag} is ${value}, but must be from 1 to ${MOST[flag]}`);
}

/** A run may have died between moving the branch and recording that, or before it had tidied up. */
async function finishLandings(run: TaskRun): Promise<void> {
  for (const task of tasksOfTeam(run.store, run.team)) {
    const landed = task.state === "queued" && await hasLanded(run.store, task.id);
    if (landed) recordEnd(run, task.id, { state: "landed" });
    if (task.worktree && (landed || task.state === "landed")) await clearAway(run, task.id);
  }
}

async function begin(run: TaskRun): Promise<void> {
  const { store, options } = run;
  const team = loadTeam(store, run.team);
  for (const { id } of defaultLines(team)) run.defaultLineIds.add(id);
  const queued = tasksOfTeam(store, run.team, ["queued"]);
  const members = new Set(queued.flatMap((task) => linesFor(run, team, task)));
  for (const member of options.follow ? defaultLines(team) : []) members.add(member);
  await checkStart(run, team, [...members]);
  const branches = await run.branchNames();
  options.listener?.started?.({ team: run.team, branches, queued: queued.length });
}
