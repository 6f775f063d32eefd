/** A team's tasks in columns. Only those on show are read whole, so a long backlog costs little. */
import {
  costSoFar,
  countTasks,
  firstTasks,
  queuedTasksWithAsks,
  type Store,
  taskById,
  type TaskState,
} from "../../../base/store/mod.ts";
import { findTeamfile, loadTeam } from "../../../members/teamfile/mod.ts";
import type { Caller } from "../../../programs/runtime/mod.ts";
import { isActive, liveTaskRun } from "../../../talk/member/mod.ts";
import { mayEdit } from "../task_lines.ts";
import { type TaskView, taskView } from "../task_view.ts";
import type { TaskFacts } from "./task_facts.ts";

export interface Board<Task = TaskView> {
  /** What hasn't ended is in its order, and what has is latest first. */
  columns: { name: Column; count: number; tasks: (Task & Pick<TaskFacts, "costSoFarUsd">)[] }[];
  /** How many tasks the team has, found or not. */
  total: number;
  /** The aliases of the members that can be given one. */
  members: string[];
}

type Column = typeof COLUMNS[number];

const COLUMNS = ["Queued", "Running", "Waiting", "Failed", "Done"] as const;
const DONE_STATES = ["landed", "unchanged", "dropped"] as const;
const COLUMN_OF: Record<TaskState, Column> = {
  queued: "Queued",
  running: "Running",
  checking: "Running",
  reviewing: "Running",
  landing: "Running",
  waiting: "Waiting",
  blocked: "Waiting",
  failed: "Failed",
  landed: "Done",
  unchanged: "Done",
  dropped: "Done",
};

/** The first `most` of each column, of the tasks that have each word of `find`. */
export function boardOf(
  caller: Caller,
  teamfile: string,
  { find, most }: { find: string; most: number },
): Board {
  const { store } = caller.runtime;
  const team = findTeamfile(caller, teamfile);
  const running = liveTaskRun(store, team) !== undefined;
  const viewOf = (id: number): TaskView => taskView(store, taskById(store, id), running);
  const words = find.toLowerCase().split(/\s+/).filter(Boolean);
  const isFound = ({ id, title, state, member }: TaskView): boolean =>
    words.every((word) => `${id} ${title} ${state} ${member ?? ""}`.toLowerCase().includes(word));
  const counts = countTasks(store, team);
  const asking = new Set(queuedTasksWithAsks(store, team).map(({ id }) => id));
  const states = Object.keys(counts);
  // No task that is done is shown in another column, so the rest of those need only be counted.
  const done = words.length > 0 ? [] : DONE_STATES;
  const latest = firstTasks(store, team, { states: done, most });
  const older = done.reduce((sum, state) => sum + (counts[state] ?? 0), 0) - latest.length;
  const others = states.filter((state) => !done.some((each) => each === state));
  const columns = Map.groupBy(
    [...latest, ...firstTasks(store, team, { states: others })]
      .filter(({ id }) => words.length === 0 || isFound(viewOf(id))),
    // These two kinds are shown in another state than their rows have.
    (task) => COLUMN_OF[(asking.has(task.id) || isActive(task) ? viewOf(task.id) : task).state],
  );
  return {
    columns: COLUMNS.map((name) => ({
      name,
      count: (columns.get(name)?.length ?? 0) + (name === "Done" ? Math.max(0, older) : 0),
      tasks: (columns.get(name) ?? []).slice(0, most)
        .map(({ id }) => ({ ...viewOf(id), costSoFarUsd: costSoFar(store, id) })),
    })),
    total: Object.values(counts).reduce((sum, n) => sum + n, 0),
    members: editorsOf(store, team),
  };
}

function editorsOf(store: Store, team: string): string[] {
  try {
    return loadTeam(store, team).members.filter(mayEdit).map(({ alias }) => alias);
  } catch {
    // The teamfile's error is among the things that need the person, and must hide no task.
    return [];
  }
}
