/** What a person can do to a team's backlog. Each answers with the task as it then stands. */
import {
  addTask,
  dropTasks,
  retryTask,
  taskFromText,
  type TaskName,
  type TaskView,
} from "../../team/backlog/task/mod.ts";
import { bodyOf, type PageRequest, required } from "./request.ts";

export async function postAddTask({ caller, query, request }: PageRequest): Promise<TaskView> {
  const team = required(query, "team");
  const task = { ...taskFromText(await bodyOf(request)), for: query.get("for") || undefined };
  return addTask(caller, team, task);
}

export async function postRetryTask({ caller, query, request }: PageRequest): Promise<TaskView> {
  const note = await bodyOf(request);
  return retryTask(caller, taskNameIn(query), note.trim() ? note : undefined);
}

export async function postDropTask({ caller, query }: PageRequest): Promise<TaskView> {
  const { team, id } = taskNameIn(query);
  return (await caller.runtime.track(dropTasks(caller, { team, ids: [id] }))).tasks[0];
}

export function taskNameIn(query: URLSearchParams): TaskName {
  return { team: required(query, "team"), id: required(query, "task") };
}
