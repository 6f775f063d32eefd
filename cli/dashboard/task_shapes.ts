/** What the server sends about tasks, and the page reads. Times are ISO 8601. */
import type {
  Board,
  LastRun,
  LiveChecks,
  Merge,
  NextRun,
  PublishedTask,
  ReviewStep,
  TaskDetails,
  TaskFacts,
  TaskView,
} from "../../team/backlog/task/mod.ts";

/** Each feed's view, by the name of its event. */
export interface TaskViews {
  tasks: { tasks: WithIsoTimes<TaskView>[] };
  board: Board<WithIsoTimes<TaskView>>;
  task: WholeTask;
  run: { last: Run | null; next: NextRun };
  queue: LiveChecks;
  review: { steps: ReviewStep[]; merges: Merge[] };
}

export type { Merge, NextRun, PublishedTask, ReviewStep };

/** A task as in `task list --json`, and as in `task show --json`, each with more. */
export type Task = WithIsoTimes<TaskView> & Pick<TaskFacts, "costSoFarUsd">;
export type WholeTask =
  & WithIsoTimes<TaskDetails>
  & Omit<TaskFacts, "workingSince">
  & { workingSince: string | null; message: string | null };
export type TaskRound = TaskDetails["history"][number];

type WithIsoTimes<T> = Omit<T, TaskTime> & Record<TaskTime, string | null>;
type TaskTime = "createdAt" | "startedAt" | "endedAt";

export interface Run extends Omit<LastRun, "startedAt" | "endedAt"> {
  startedAt: string;
  endedAt: string | null;
}

/** The answer to a drop: the task, and the others that have left the branch or are blocked now. */
export type Dropped = TaskView & { others: TaskView[] };

export interface Started {
  /** What `task run` warned of before it let go. */
  warnings: string[];
}

export interface Published {
  tasks: PublishedTask[];
  warnings: string[];
  /** What kept the rest from being published. */
  fault: string | null;
}

export interface DiffView {
  files: FileDiff[];
  /** It prints all of the diff. */
  command: string;
}

export interface FileDiff {
  path: string;
  /** What is special about the file, such as "new link" or "binary". */
  note: string;
  added: number;
  removed: number;
  /** Each line begins with its mark, as in a patch. */
  hunks: { oldStart: number; newStart: number; lines: string[] }[];
  tooLarge: boolean;
}
