/** What a person can do to a team's backlog. Most answer with the task as it then stands. */
import {
  addTask,
  clearNote,
  dropTasks,
  keepTask,
  publishTasks,
  retryTask,
  taskFromText,
  type TaskName,
  type TaskView,
  withdrawChange,
} from "../../team/backlog/task/mod.ts";
import { bodyOf } from "../../team/talk/mail/mod.ts";
import { type PageRequest, required } from "./request.ts";
import { postStartRun, postStopRun } from "./run_actions.ts";
import type { Dropped, Published } from "./task_shapes.ts";

/** Each by the path of its route. */
export const TASK_ACTIONS: Record<string, (page: PageRequest) => object | Promise<object>> = {
  "task/add": postAddTask,
  "task/retry": postRetryTask,
  "task/drop": postDropTask,
  "task/keep": ({ caller, query }) =>
    keepTask(caller, taskNameIn(query), Number(required(query, "round"))),
  "task/withdraw": ({ caller, query }) =>
    caller.runtime.track(withdrawChange(caller, taskNameIn(query))),
  "task/clear-note": ({ caller, query }) => clearNote(caller, taskNameIn(query)),
  "task/publish": postPublish,
  "run/start": postStartRun,
  "run/stop": postStopRun,
};

export function taskNameIn(query: URLSearchParams): TaskName {
  return { team: required(query, "team"), id: required(query, "task") };
}

async function postAddTask({ caller, query, request }: PageRequest): Promise<TaskView> {
  const team = required(query, "team");
  const task = { ...taskFromText(await bodyOf(request)), for: query.get("for") || undefined };
  return addTask(caller, team, task);
}

async function postRetryTask({ caller, query, request }: PageRequest): Promise<TaskView> {
  const note = await bodyOf(request);
  return retryTask(caller, taskNameIn(query), note.trim() ? note : undefined);
}

async function postDropTask({ caller, query }: PageRequest): Promise<Dropped> {
  const { team, id } = taskNameIn(query);
  const { tasks, others } = await caller.runtime.track(dropTasks(caller, { team, ids: [id] }));
  return { ...tasks[0], others };
}

/** The body has the ids, one a line. With none, a task could go out that nobody has seen. */
async function postPublish({ caller, query, request }: PageRequest): Promise<Published> {
  const team = required(query, "team");
  const ids = (await bodyOf(request)).split("\n").filter(Boolean);
  if (ids.length === 0) return { tasks: [], warnings: [], fault: null };
  const warnings: string[] = [];
  const tell = (text: string): void => void warnings.push(text);
  const { tasks, fault } = await caller.runtime.track(publishTasks(caller, {
    ...{ team, ids, draft: query.get("draft") === "yes", dryRun: query.get("dry-run") === "yes" },
    listener: { warned: tell, noticed: tell },
  }));
  return { tasks, warnings, fault: fault?.explanation ?? null };
}
