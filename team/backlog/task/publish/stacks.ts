/** Which branch a task's pull request is based on: the remote's base, or that of a task it needs. */
import {
  type PullRequestRow,
  pullRequestsOfTeam,
  taskById,
  type TaskRow,
} from "../../../base/store/mod.ts";
import { command, someOf } from "../../../words.ts";
import { tasksBefore } from "../task_view.ts";
import { type Look, waiting } from "./publishing.ts";

/** Oldest landing first, and each after the tasks that it needs. */
export function inOrder(look: Pick<Look, "store">, tasks: readonly TaskRow[]): TaskRow[] {
  const left = new Map(tasks.map((task) => [task.id, task]));
  const ordered: TaskRow[] = [];
  const add = (id: number): void => {
    const task = left.get(id);
    if (!task) return;
    left.delete(id);
    for (const other of neededWork(look, task)) add(other.id);
    ordered.push(task);
  };
  for (const { id } of tasks.toSorted((a, b) => (a.endedAt ?? 0) - (b.endedAt ?? 0))) add(id);
  return ordered;
}

/** The tasks whose work a task needs, which it may do through one that changed nothing. */
function neededWork(look: Pick<Look, "store">, task: TaskRow): TaskRow[] {
  return tasksBefore(look.store, task)
    .filter(({ checkout }) => checkout === task.checkout)
    .flatMap((other) => other.state === "unchanged" ? neededWork(look, other) : [other]);
}

/** It throws if the task must wait. `also` is a task that it has turned out to need. */
export function baseBranchFor(look: Look, task: TaskRow, also?: TaskRow): string {
  const stacks = [...neededWork(look, task), ...also ? [also] : []].flatMap((other) => {
    const stack = stackOf(look, look.rows.of(other.id));
    if (stack.length > 0) return [stack];
    if (other.taken) return [];
    throw waiting(
      `it needs ${other.name}, which isn't published`,
      `${command("task", "publish", other.name, task.name)} publishes both`,
    );
  });
  if (stacks.length === 0) return look.base;
  const tops = stacks.map(([top]) => top.taskId);
  const whole = stacks.find((stack) => tops.every((id) => stack.some((row) => row.taskId === id)));
  if (whole && !look.remote.forge?.isFork) return whole[0].branch;
  const names = someOf([...new Set(tops)].map((id) => taskById(look.store, id).name));
  const why = whole ? "one from a fork can't be stacked" : "it can be stacked on only one";
  throw waiting(`its pull request waits for the merge of ${names}: ${why}`);
}

/** A pull request stays where it is, or where a person has put it, until the one below is merged. */
export function baseBranchOf(look: Look, task: TaskRow, row: PullRequestRow): string {
  if (!row.baseBranch.startsWith("lmctl/")) return row.baseBranch;
  return stackOf(look, rowOfBranch(look, row.baseBranch))[0]?.branch ?? baseBranchFor(look, task);
}

export function rowOfBranch(look: Look, branch: string): PullRequestRow | undefined {
  if (!branch.startsWith("lmctl/")) return undefined;
  const { store, team, rows } = look;
  return [...rows.tried(), ...pullRequestsOfTeam(store, team)].find((row) => row.branch === branch);
}

/** The published branch that has a task's work and those below it, as far as they await a merge. */
function stackOf(
  look: Look,
  row: PullRequestRow | undefined,
  above: string[] = [],
): PullRequestRow[] {
  if (!row || row.state === "closed" || above.includes(row.branch)) return [];
  const below = stackOf(look, rowOfBranch(look, row.baseBranch), [...above, row.branch]);
  if (row.state === "merged") return below;
  const isThere = look.remote.forge
    ? row.state === "open"
    : row.lease !== undefined && !taskById(look.store, row.taskId).taken;
  return isThere ? [row, ...below] : [];
}
