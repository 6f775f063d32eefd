import type { Entry } from "../command.ts";

export const TASK_COMMANDS: readonly Entry[] = [
  {
    name: "check",
    summary: "Try the team's set-up and check on a commit",
    load: () => import("./check.ts"),
  },
  {
    name: "task add",
    summary: "Add a task, or a whole list, to the team's backlog",
    load: () => import("./add.ts"),
  },
  {
    name: "task run",
    summary: "Work through the backlog, and land what passes",
    load: () => import("./run.ts"),
  },
  {
    name: "task list",
    summary: "List the tasks and their states",
    load: () => import("./list.ts"),
  },
  {
    name: "task show",
    summary: "Show a task's rounds, checks and reviews",
    load: () => import("./show.ts"),
  },
  { name: "task diff", summary: "Show a task's changes", load: () => import("./diff.ts") },
  {
    name: "task publish",
    summary: "Open a pull request for each landed task",
    load: () => import("./publish.ts"),
  },
  {
    name: "task retry",
    summary: "Queue a task again, or have a landed one revised",
    load: () => import("./retry.ts"),
  },
  {
    name: "task drop",
    summary: "Take tasks out of the backlog, or off the branch",
    load: () => import("./drop.ts"),
  },
];
