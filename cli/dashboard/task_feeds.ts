/** The feeds of the Tasks tab. */
import {
  boardOf,
  followBranches,
  lastRunOf,
  listTasks,
  liveChecksOf,
  type Merge,
  mergesOf,
  messageOf,
  nextRun,
  reviewSteps,
  showTask,
  taskFacts,
  type TaskView,
} from "../../team/backlog/task/mod.ts";
import { changeStamp, costReader } from "../../team/observe/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { isoTime } from "../../team/time.ts";
import { excerpt } from "../../team/words.ts";
import { taskJson } from "../task/view.ts";
import { counted, type Feed, type PageRequest, required } from "./request.ts";
import { taskNameIn } from "./task_actions.ts";
import { withWholePaths } from "./whole_paths.ts";

/** What the person does with git changes nothing in the store, so a page asks this often. */
const LOOK_AT_GIT_MS = 5000;
/** A reason can hold a check's output, which the task's own page shows. */
const REASON_CHARS = 200;

export const TASK_FEEDS: readonly [string, (page: PageRequest) => Feed][] = [
  ["tasks", (page) => followingGit(page, tasksView)],
  ["board", boardFeed],
  ["run", runFeed],
  ["review", reviewFeed],
  ["task", taskFeed],
  ["queue", ({ caller, query }) => {
    const team = required(query, "team");
    return () => liveChecksOf(caller, team);
  }],
];

/** The latest look at each team's branches, which all feeds share. */
const looks = new Map<string, { at: number; done: Promise<void> }>();

/** The feed of a view that changes with the store, a process's death, or the person's use of git. */
function followingGit(
  { caller, query }: PageRequest,
  read: (caller: Caller, team: string, lookedAt: number) => ReturnType<Feed>,
): Feed {
  const team = required(query, "team");
  let seen: string | undefined;
  return async () => {
    let look = looks.get(team);
    if (!look || Date.now() - look.at >= LOOK_AT_GIT_MS) {
      // `task list` tells of a git that fails.
      const done = followBranches(caller, { team, failed: () => {}, trustsRun: true });
      looks.set(team, look = { at: Date.now(), done });
    }
    await look.done;
    const now = `${changeStamp(caller)} ${look.at}`;
    if (now === seen) return undefined;
    seen = undefined;
    const view = await read(caller, team, look.at);
    seen = now;
    return view;
  };
}

/** A task as `task list --json` gives it, with only the start of its reason. */
function briefJson(task: TaskView): object {
  const reason = task.reason && excerpt(task.reason.split("\n")[0], REASON_CHARS);
  return taskJson({ ...task, reason });
}

function tasksView(caller: Caller, team: string): object {
  return { tasks: listTasks(caller, team).map(briefJson) };
}

function boardFeed(page: PageRequest): Feed {
  const { query } = page;
  const wanted = { find: query.get("find") ?? "", most: counted(query, "cards", 1e6) ?? 20 };
  return followingGit(page, (caller, team) => {
    const board = boardOf(caller, team, wanted);
    const columns = board.columns.map((each) => ({ ...each, tasks: each.tasks.map(briefJson) }));
    return { ...board, columns };
  });
}

function runFeed(page: PageRequest): Feed {
  const readCosts = costReader(page.caller);
  return followingGit(page, (caller, team) => {
    const last = lastRunOf(caller, team, (since) => readCosts([since]).groups);
    return {
      last: last && {
        ...last,
        startedAt: isoTime(last.startedAt),
        endedAt: isoTime(last.endedAt),
        reason: last.reason && withWholePaths(last.reason, team),
      },
      next: nextRun(caller, team, { anywhere: true }),
    };
  });
}

function reviewFeed(page: PageRequest): Feed {
  let known: { key: string; merges: Merge[] } | undefined;
  return followingGit(page, async (caller, team, lookedAt) => {
    const steps = reviewSteps(caller, team);
    const key = JSON.stringify([lookedAt, steps.map(({ id, state }) => [id, state])]);
    if (known?.key !== key) known = { key, merges: await mergesOf(caller, team) };
    return { steps, merges: known.merges };
  });
}

function taskFeed({ caller, query }: PageRequest): Feed {
  const [name, team] = [taskNameIn(query), required(query, "team")];
  let known: { key: string; message: string | null } | undefined;
  return async () => {
    const task = { ...showTask(caller, name), ...taskFacts(caller, name) };
    const key = `${task.state} ${task.rounds} ${task.commit}`;
    if (known?.key !== key) known = { key, message: await messageOf(caller, name) };
    const reason = task.reason && withWholePaths(task.reason, team);
    const workingSince = isoTime(task.workingSince);
    return { ...taskJson(task), reason, workingSince, message: known.message };
  };
}
