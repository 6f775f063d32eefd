import { hasTaskRun } from "../../team/observe/mod.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { listTasks } from "../../team/backlog/task/mod.ts";
import { command, excerpt } from "../../team/words.ts";
import { taskJson } from "../task/view.ts";

/** A reason can hold a check's output, which the task's own page shows. */
const REASON_CHARS = 200;

/** A team's tasks as `task list --json` gives them, each with only the start of its reason. */
export function tasksView(caller: Caller, team: string): object {
  const tasks = listTasks(caller, team).map((task) =>
    taskJson({ ...task, reason: task.reason && excerpt(task.reason.split("\n")[0], REASON_CHARS) })
  );
  const runCommand = command("task", "run", "--team", shortPath(team, caller.cwd));
  return { tasks, running: hasTaskRun(caller, team), runCommand };
}
