import { basename } from "node:path";
import { gitDirIn } from "../../../base/git/mod.ts";
import { asError, LmctlError } from "../../../error.ts";
import { notify } from "../../../programs/notify/mod.ts";
import { type Caller, isOperator } from "../../../programs/runtime/mod.ts";
import { describeKept } from "../../run/mod.ts";
import { runJobs } from "../../schedule/mod.ts";
import { type TaskRow, tasksOfTeam } from "../../../base/store/mod.ts";
import { findTeamfile, loadTeam } from "../../../members/teamfile/mod.ts";
import { openRunners, removeDeadCheckouts } from "../../../gate/runner/mod.ts";
import { settleLanding } from "../branch/has_landed.ts";
import { followBranches } from "../branch/follow.ts";
import { serveDrops } from "../branch/live_rebuild.ts";
import { openBranch } from "../branch/open_branch.ts";
import { lineNamed } from "../hand_over.ts";
import { withKeptFlags } from "./kept_flags.ts";
import { RemoteFollower } from "../publish/follow_remote.ts";
import { checkStart } from "./start_check.ts";
import { clearAway, recordEnd } from "../work/task_end.ts";
import { hasLeftoverFolder } from "../work/task_folder.ts";
import { defaultLines } from "../task_lines.ts";
import { chooseTasks, outcomeOfTask } from "../task_order.ts";
import { backlogOf } from "./backlog.ts";
import { DEFAULT_PARALLEL, TaskRun, type TaskRunOptions } from "./task_run.ts";
import { tally, type TaskView, taskView } from "../task_view.ts";
import { costOfRun, type RunCost } from "./run_cost.ts";

/** How a `task run` ended. */
export interface TaskRunResult extends Pick<RunCost, "costUsd" | "costEstimated"> {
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
export async function runTasks(caller: Caller, given: TaskRunOptions): Promise<TaskRunResult> {
  const startedAt = Date.now();
  await using run = await openRun(caller, given);
  const remote = new RemoteFollower(run);
  try {
    await removeDeadCheckouts();
    await tidyUpAfterDeadRun(run);
    await begin(run, remote);
    await using _drops = await serveDrops(run);
    await using _following = remote.start();
    do await runJobs(
      backlogOf(run, run.options.parallel ?? DEFAULT_PARALLEL),
      run.caller.signal,
    ); while (await remote.finish());
  } catch (thrown) {
    if (!run.caller.signal.aborted) run.fault ??= asError(thrown);
  }

  const { store, team, fault = run.options.publish ? remote.delay : undefined } = run;
  const all = tasksOfTeam(store, team).filter((task) =>
    task.state !== "dropped" && run.covers(task)
  );
  const isDone = (task: TaskRow): boolean => outcomeOfTask(task) === "done";
  const tasks = all.filter((task) => !isDone(task) || (task.endedAt ?? 0) >= startedAt)
    .map((task) => taskView(store, task, false));
  const ok = all.every(isDone) && !fault && remote.troubled.size === 0;
  const text = [`The tasks of ${basename(team)}: ${tally(tasks)}`, fault?.message.split("\n")[0]];
  notify(caller, { event: "finished", text: text.filter(Boolean).join(". "), team, ok });
  const { costUsd, costEstimated } = costOfRun(store, team, startedAt);
  return { team, ok, tasks, fault, costUsd, costEstimated };
}

/** Options that are plainly wrong are refused before the run is recorded, and so aren't kept. */
async function openRun(caller: Caller, given: TaskRunOptions): Promise<TaskRun> {
  if (!isOperator(caller)) {
    throw new LmctlError("access_denied", "Only a person can start a task run", {
      hint: "add the tasks, and say so in your reply",
    });
  }
  const team = findTeamfile(caller, given.team);
  const { options, kept } = withKeptFlags(caller, team, given);
  const { listener, ids = [] } = options;
  refuseBadCount("parallel", options.parallel ?? 1);
  refuseBadCount("checks", options.checkSlots ?? 1);
  const chosen = ids.length > 0 ? chooseTasks(caller, team, ids) : undefined;
  listener?.kept?.(describeKept(kept));
  const escalateTo = lineNamed(caller, team, options.escalate);
  const runners = await openRunners(options.runners, {
    owner: caller.runtime.liveness.owner,
    warned: (text) => listener?.warned?.(text),
  });
  return new TaskRun(caller, options, { team, runners, kept, chosen, escalateTo, openBranch });
}

function refuseBadCount(flag: keyof typeof MOST, value: number): void {
  if (Number.isInteger(value) && value >= 1 && value <= MOST[flag]) return;
  throw new LmctlError("usage", `--${flag} is ${value}, but must be from 1 to ${MOST[flag]}`);
}

/** A run may have died between moving the branch and recording that, or before it had tidied up. */
async function tidyUpAfterDeadRun(run: TaskRun): Promise<void> {
  for (const task of tasksOfTeam(run.store, run.team)) {
    const landed = task.state === "queued" && await settleLanding(run.store, task.id);
    if (landed) recordEnd(run, task.id, { state: "landed" });
    if ((landed && task.worktree) || hasLeftoverFolder(task)) await clearAway(run, task.id);
  }
}

async function begin(run: TaskRun, remote: RemoteFollower): Promise<void> {
  const { store, options } = run;
  const team = loadTeam(store, run.team);
  // The member that tasks are escalated to takes none first, unless there is nobody else.
  const others = team.members.filter(({ id }) => id !== run.escalateTo?.id);
  const first = defaultLines(team, others);
  for (const { id } of first.length > 0 ? first : defaultLines(team)) run.defaultLineIds.add(id);
  // This may queue tasks that had landed, so it comes first.
  for (const checkout of new Set(tasksOfTeam(store, run.team, ["landed"]).map((t) => t.checkout))) {
    if (checkout && gitDirIn(checkout)) await run.landingBranch(checkout);
  }
  await followBranches(run.caller, { team: run.team });
  const queued = tasksOfTeam(store, run.team, ["queued"]).filter((task) => run.covers(task));
  await remote.refuseMissingRemote();
  await checkStart(run, team, queued);
  const opened = await run.branches();
  const branches = [...new Set(opened.map(({ name }) => name))];
  const bases = opened.map(({ base }) => base);
  options.listener?.started?.({ team: run.team, branches, bases, queued: queued.length });
}
