/** A team's backlog: adding tasks, running them, and landing their work. */
export { addList, type ListChanges } from "./add/add_list.ts";
export { addTask, taskFromText } from "./add/add_tasks.ts";
export { followBranches } from "./branch/follow.ts";
export { dropTasks } from "./drop_tasks.ts";
export { retryTask } from "./retry_task.ts";
export {
  checkCommit,
  type CheckCommitListener,
  openCheckShell,
  type TrialResult,
} from "./check/check_commit.ts";
export type { Trial } from "./check/check_trials.ts";
export { listFrom } from "./add/list_source.ts";
export * from "./morning/mod.ts";
export { type NextRun, nextRun } from "../run/mod.ts";
export { KEPT_FLAGS, optionsIn } from "./run/kept_flags.ts";
export {
  addIssues,
  forgetLabels,
  type IssueRequest,
  warningOfUnvouched,
} from "./add/add_issues.ts";
export { publishTasks } from "./publish/publish_tasks.ts";
export type { PublishedTask } from "./publish/published_task.ts";
export { runTasks } from "./run/run_tasks.ts";
export { removeOldCandidates } from "./work/task_folder.ts";
export type { TaskRunListener } from "./run/task_run.ts";
export {
  listTasks,
  showTask,
  tally,
  type TaskDetails,
  taskDiff,
  taskLogs,
  type TaskName,
  type TaskView,
} from "./task_view.ts";
