import { LmctlError } from "../../team/error.ts";
import {
  capsOfTeamfile,
  changeStamp,
  costChart,
  hasTaskRun,
  timelineOf,
} from "../../team/observe/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { followBranches, listTasks, nextRun, showTask } from "../../team/backlog/task/mod.ts";
import { taskJson } from "../task/view.ts";
import { excerpt } from "../../team/words.ts";
import { flowsView } from "./flows_view.ts";
import { inboxView } from "./inbox_view.ts";
import { needsView } from "./needs_view.ts";
import { counted, type Feed, type PageRequest, required } from "./request.ts";
import { taskNameIn } from "./task_actions.ts";
import { teamsView } from "./teams_view.ts";
import { transcriptReader } from "./transcript_view.ts";

/** What the person does with git changes nothing in the store, so a page asks this often. */
const LOOK_AT_GIT_MS = 5000;

/** What `/api/events` can show. Opening a feed checks its parameters. */
const FEEDS: ReadonlyMap<string, (page: PageRequest) => Feed> = new Map([
  ["teams", ({ caller }: PageRequest): Feed => () => teamsView(caller)],
  ["needs", ({ caller }) => () => needsView(caller)],
  ["timeline", ({ caller, query }) => {
    const team = required(query, "team");
    return whenChanged(caller, () => timelineOf(caller, team));
  }],
  ["transcript", ({ caller, query }) => {
    const limit = counted(query, "turns", 1000) ?? 20;
    return transcriptReader(caller, required(query, "member"), limit);
  }],
  ["cost", ({ caller, query }) => {
    const [team, days] = [spenderIn(query), counted(query, "days", 90) ?? 1];
    return whenChanged(caller, () => costChart(caller, team, days));
  }],
  ["caps", ({ caller, query }) => {
    const team = spenderIn(query);
    return () => ({ caps: capsOfTeamfile(caller, team) });
  }],
  ["tasks", ({ caller, query }) => {
    const team = required(query, "team");
    let lookAt = 0;
    return async () => {
      if (Date.now() >= lookAt) {
        // `task list` tells of a git that fails.
        await followBranches(caller, { team, failed: () => {} });
        lookAt = Date.now() + LOOK_AT_GIT_MS;
      }
      return tasksView(caller, team);
    };
  }],
  ["task", ({ caller, query }) => {
    const name = taskNameIn(query);
    return () => taskJson(showTask(caller, name));
  }],
  ["inbox", ({ caller, query }) => () => inboxView(caller, query.get("inbox"))],
  ["flows", ({ caller, query }) => () => flowsView(caller, query.get("flow"))],
]);

export function openFeed(name: string, page: PageRequest): Feed {
  const open = FEEDS.get(name);
  if (open) return open(page);
  const known = [...FEEDS.keys()].join(", ");
  throw new LmctlError("usage", `Cannot show "${name}": choose from ${known}`);
}

/** The team whose spending is asked for, or none for that of all. */
function spenderIn(query: URLSearchParams): string | undefined {
  return query.get("scope") === "all" ? undefined : required(query, "team");
}

/** The feed of a view that reads only the store. It changes with a write, the death of a process, or the day. */
function whenChanged(caller: Caller, read: () => object): Feed {
  let seen: string | undefined;
  return () => {
    const now = `${changeStamp(caller)} ${new Date().getDate()}`;
    if (now === seen) return undefined;
    const view = read();
    seen = now;
    return view;
  };
}

/** A reason can hold a check's output, which the task's own page shows. */
const REASON_CHARS = 200;

/** A team's tasks as `task list --json` gives them, each with only the start of its reason. */
function tasksView(caller: Caller, team: string): object {
  const tasks = listTasks(caller, team).map((task) =>
    taskJson({ ...task, reason: task.reason && excerpt(task.reason.split("\n")[0], REASON_CHARS) })
  );
  const runCommand = `\`${nextRun(caller, team, { anywhere: true }).command}\``;
  return { tasks, running: hasTaskRun(caller, team), runCommand };
}
