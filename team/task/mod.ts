/** A team's backlog: adding tasks, running them, and landing their work. */
export { addTasks, dropTask, type NewTask, retryTask, taskFromText } from "./backlog.ts";
export { readTaskList } from "./read_task_list.ts";
export { runTasks, tally } from "./run_tasks.ts";
export type { TaskRunListener } from "./task_run.ts";
export {
  listTasks,
  showTask,
  type TaskDetails,
  taskDiff,
  type TaskName,
  type TaskView,
} from "./task_view.ts";
