/** `task publish`, for the terminal and the dashboard. It pays for no turn. */
import {
  pullRequestLink,
  pullRequestOf,
  setForgeDelay,
  type Store,
  type TaskRow,
  whyLeftOut,
} from "../../../base/store/mod.ts";
import { asError, LmctlError } from "../../../error.ts";
import { findTeamfile } from "../../../members/teamfile/mod.ts";
import { type Caller, isOperator } from "../../../programs/runtime/mod.ts";
import { openRebuilder } from "../branch/open_rebuilder.ts";
import { followBranches } from "../branch/follow.ts";
import type { TaskRunListener } from "../run/task_run.ts";
import { findTask } from "../task_view.ts";
import type { PublishedTask } from "./published_task.ts";
import { Publisher, type TaskResult } from "./publisher.ts";

export interface PublishRequest {
  /** The teamfile, as it was typed. */
  team?: string;
  /** With none, it is all that has landed and isn't taken. */
  ids?: readonly string[];
  draft?: boolean;
  /** Reads the remote, but runs no check, and changes nothing there. */
  dryRun?: boolean;
  listener?: Pick<TaskRunListener, "published" | "noticed" | "warned">;
}

export interface PublishResult {
  /** Whether every task that was asked for is on the remote as it has landed. */
  ok: boolean;
  tasks: PublishedTask[];
  /** What kept the rest from being published. Nothing is lost, and the next try goes on from there. */
  fault?: LmctlError;
}

/** Pushes a branch for each task, and opens its pull request. Doing so twice changes nothing. */
export async function publishTasks(
  caller: Caller,
  request: PublishRequest,
): Promise<PublishResult> {
  if (!isOperator(caller)) {
    throw new LmctlError("access_denied", "Only a person can publish tasks", {
      hint: "say in your reply which ones are ready",
    });
  }
  const { store } = caller.runtime;
  const { ids = [], draft, dryRun, listener } = request;
  const team = findTeamfile(caller, request.team);
  await followBranches(caller, { team });
  const named = ids.map((id) => findTask(caller, { id, team }));
  for (const task of named) refuseUnpublishable(store, task);

  await using context = await openRebuilder(caller, team, listener);
  const tasks: PublishedTask[] = [];
  let ok = true;
  const publisher = new Publisher(context, {
    ...{ draft, dryRun },
    covers: (task) =>
      named.length > 0 ? named.some(({ id }) => id === task.id) : !whyLeftOut(store, task),
    tell: (text) => listener?.noticed?.(text),
    done(result) {
      ok &&= result.sent !== undefined;
      tasks.push(publishedTask(store, result));
      listener?.published?.(tasks[tasks.length - 1]);
    },
  });
  const fault = await publisher.look().catch(asError) ?? undefined;
  if (!fault && !dryRun) setForgeDelay(store, team, undefined);
  return { ok: ok && !fault, tasks, fault };
}

export function publishedTask(store: Store, { task, row, sent, error }: TaskResult): PublishedTask {
  const held = error?.details.waits ? "waiting" : "failed";
  return {
    id: task.name,
    title: sent?.title ?? task.title,
    outcome: !sent ? held : sent.opened ? "opened" : sent.pushed ? "pushed" : "current",
    branch: row.branch,
    base: row.baseBranch,
    pullRequest: row.url ? pullRequestLink(store, task.id) : null,
    body: sent?.body ?? null,
    answer: sent?.answer || null,
    reason: error?.message ?? null,
    hint: error?.hint ?? null,
  };
}

function refuseUnpublishable(store: Store, { id, name, state, taken }: TaskRow): void {
  if (state === "landed" && (!taken || pullRequestOf(store, id)?.url)) return;
  const why = state === "landed" ? "is in your base already" : `is ${state}`;
  throw new LmctlError("invalid", `Task ${name} ${why}, so it can't be published`, {
    hint: state === "landed" ? "push your base to publish it" : "only work that has landed can be",
  });
}
