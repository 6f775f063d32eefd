/** The work that awaits a person's word, and how they take what is left of it. */
import { gitDirIn, gitOutput } from "../../../base/git/mod.ts";
import {
  landingBranches,
  type Store,
  type TaskRow,
  taskRunOf,
  tasksWithWork,
  unreadTasks,
  verdictOfTask,
} from "../../../base/store/mod.ts";
import { branchOf } from "../../../members/worktree/mod.ts";
import type { Caller } from "../../../programs/runtime/mod.ts";
import { liveTaskRun } from "../../../talk/member/mod.ts";
import { shellWord } from "../../../words.ts";
import { shortName } from "../branch/base.ts";
import { isOnOffer, isRevision, landsOn } from "../branch/fates.ts";
import { openAskOf } from "../task_asks.ts";
import { type TaskView, taskView } from "../task_view.ts";

export interface ReviewStep extends Pick<TaskView, "id" | "title" | "state" | "changes"> {
  /** One that is `pending` needs a run, or other work, before there is more to decide. */
  standing: "unread" | "asking" | "kept" | "dropped" | "revising" | "pending";
  changesTests: boolean;
  pullRequest: TaskView["pullRequest"];
}

/** How the person takes a landing branch. */
export interface Merge {
  branch: string;
  base: string;
  /** The tasks whose commits it would bring. */
  tasks: string[];
  /** It works from any folder, unless it was made for one. */
  command: string;
  hasRemote: boolean;
}

/** A task keeps its step after the person's word, so that the list stays still and that can be undone. */
export function reviewSteps({ runtime: { store } }: Caller, team: string): ReviewStep[] {
  const since = taskRunOf(store, team)?.startedAt ?? 0;
  const running = liveTaskRun(store, team) !== undefined;
  const unread = unreadTasks(store, team);
  return tasksWithWork(store, team).flatMap((task) => {
    const standing = standingOf(store, task, { since, unread });
    if (!standing) return [];
    const { id, title, state, changes, changedTests, pullRequest } = taskView(store, task, running);
    const changesTests = changedTests.length > 0;
    return { id, title, state, changes, standing, changesTests, pullRequest };
  });
}

/** One for each of a team's branches that has work to take. */
export function mergesOf(
  { runtime: { store } }: Caller,
  team: string,
  cwd?: string,
): Promise<Merge[]> {
  const offered = tasksWithWork(store, team)
    .filter((task) => !task.taken && isOnOffer(task));
  const merges = landingBranches(store, team).flatMap(({ checkout, name, baseRef }) => {
    const tasks = offered.filter((task) => landsOn(task, { checkout, name }));
    return tasks.length > 0 && gitDirIn(checkout) ? { checkout, name, baseRef, tasks } : [];
  });
  return Promise.all(merges.map(async ({ checkout, name, baseRef, tasks }) => {
    const git = checkout === cwd ? "git" : `git -C ${shellWord(checkout)}`;
    const [base, here] = [shortName(baseRef), await branchOf(checkout)];
    const isLocal = baseRef.startsWith("refs/heads/");
    const first = isLocal && here !== base ? `${git} switch ${shellWord(base)} && ` : "";
    return {
      branch: name,
      base: isLocal ? base : here ?? "HEAD",
      tasks: tasks.map(({ name }) => name),
      command: `${first}${git} merge ${shellWord(name)}`,
      hasRemote: await gitOutput(checkout, ["remote"]) !== "",
    };
  }));
}

function standingOf(
  store: Store,
  task: TaskRow,
  { since, unread }: { since: number; unread: ReadonlySet<number> },
): ReviewStep["standing"] | undefined {
  const { id, state, taken, accepted, candidate, earlierCommit, endedAt } = task;
  if (state === "landed") return taken ? undefined : unread.has(id) ? "unread" : "kept";
  if (candidate === null || accepted) return undefined;
  const isRecent = (endedAt ?? Infinity) >= since;
  const wasOffered = earlierCommit !== null || verdictOfTask(task).changedTests.length > 0;
  if (state === "dropped") return wasOffered && isRecent ? "dropped" : undefined;
  if (openAskOf(store, task)?.kind === "approval") return "asking";
  if (isRevision(task)) return "revising";
  return wasOffered && endedAt === null || earlierCommit !== null ? "pending" : undefined;
}
