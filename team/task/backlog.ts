/** Adding tasks to a team's backlog, and putting them back or taking them out. */
import { noteUse, refuseUnknownCheck } from "../access/mod.ts";
import { LmctlError } from "../error.ts";
import { checkText } from "../mail/mod.ts";
import { isActive, stopTasks } from "../member/mod.ts";
import { type Caller, isOperator, senderOf } from "../runtime/mod.ts";
import {
  addTaskRow,
  countTasks,
  dependentTasks,
  Store,
  taskById,
  taskListedAs,
  taskNamed,
  type TaskRow,
  updateTask,
} from "../store/mod.ts";
import { findMember, findTeamfile, loadTeam, type Team, type TeamMember } from "../teamfile/mod.ts";
import { excerpt } from "../words.ts";
import type { ListedTask } from "./read_task_list.ts";
import { afterOf, findTask, type TaskName, type TaskView, taskView } from "./task_view.ts";

export interface NewTask extends Omit<ListedTask, "key"> {
  /** Of an item of a list. One that was added before isn't added again. */
  key?: string;
}

const MAX_OPEN_TASKS = 10_000;
const TITLE_CHARS = 200;
const TASK_ID = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,59}$/u;

/** A task from one text, whose first line is its title. */
export function taskFromText(text: string): Pick<NewTask, "title" | "body"> {
  checkText(text);
  const [title, ...rest] = text.trim().split(/\r\n?|\n/);
  return { title: title.trim(), body: rest.join("\n") };
}

/** Adds all of the tasks or none. It gives the new ones, and how many were there already. */
export function addTasks(
  caller: Caller,
  teamfile: string | undefined,
  tasks: readonly NewTask[],
): { added: TaskView[]; known: number } {
  const { store } = caller.runtime;
  const team = loadTeam(store, findTeamfile(caller, teamfile));
  noteUse(caller, team);
  return store.transaction(() => {
    const fresh = tasks.filter(({ key }) => !key || !taskListedAs(store, team.path, key));
    const { landed = 0, unchanged = 0, dropped = 0, ...open } = countTasks(store, team.path);
    let total = Object.values(open).reduce((sum, n) => sum + n, 0);
    if (total + fresh.length > MAX_OPEN_TASKS) {
      throw new LmctlError("invalid", "A team can have at most 10,000 tasks that aren't finished", {
        hint: `it has ${total}; run or drop some first`,
      });
    }
    total += landed + unchanged + dropped;
    const given = new Set(fresh.map(({ id }) => id?.toLowerCase()));
    const freeName = (): string => {
      while (given.has(`t${++total}`) || taskNamed(store, team.path, `t${total}`));
      return `t${total}`;
    };
    const ids = fresh.map((task) => addTask(caller, team, { ...task, id: task.id ?? freeName() }));
    refuseBadOrder(store, ids.map((id) => taskById(store, id)));
    updateBlocked(store, team.path);
    const added = ids.map((id) => taskView(store, taskById(store, id), false));
    return { added, known: tasks.length - fresh.length };
  });
}

/** Queues a task again that failed, changed nothing or was dropped. It goes on where it was. */
export function retryTask(caller: Caller, name: TaskName, note?: string): TaskView {
  const { store } = caller.runtime;
  if (note !== undefined) checkText(note);
  return store.transaction(() => {
    const task = findOwnTask(caller, name);
    if (!["failed", "unchanged", "dropped"].includes(task.state)) {
      throw new LmctlError(
        "invalid",
        `Task ${task.name} is ${task.state}, so it can't be retried`,
        {
          hint: task.state === "blocked" ? `${task.reason}; retry that one` : undefined,
        },
      );
    }
    const again = { roundsBefore: task.rounds, rounds: task.rounds, answered: 0, endedAt: null };
    updateTask(store, task.id, { ...again, state: "queued", errorKind: null, reason: null });
    if (note !== undefined) updateTask(store, task.id, { note });
    updateBlocked(store, task.team);
    return taskView(store, taskById(store, task.id), false);
  });
}

/** Takes a task out of the backlog, stopping it first if it runs. Its worktree is kept. */
export async function dropTask(caller: Caller, name: TaskName): Promise<TaskView> {
  const { store } = caller.runtime;
  while (true) {
    const task = store.transaction(() => {
      const task = findOwnTask(caller, name);
      if (task.state === "landed" || (task.landingCommit !== null && !isActive(task))) {
        throw new LmctlError("invalid", `Task ${task.name} has landed, so it can't be dropped`, {
          hint: `revert ${task.landingCommit?.slice(0, 12)} on ${task.landingBranch} with git`,
        });
      }
      if (isActive(task)) return task;
      updateTask(store, task.id, { state: "dropped", endedAt: Date.now() });
      updateBlocked(store, task.team);
      return taskById(store, task.id);
    });
    if (task.state === "dropped") return taskView(store, task, false);
    await stopTasks(caller, [task]);
  }
}

/** Blocks the queued tasks that come after a lost one, and queues those that no longer do. */
export function updateBlocked(store: Store, team: string): TaskRow[] {
  const blocked: TaskRow[] = [];
  for (let changed = true; changed;) {
    changed = false;
    for (const task of dependentTasks(store, team)) {
      const cause = afterOf(task).map((name) => taskNamed(store, team, name))
        .find((other) => other && outcomeOfTask(other) === "lost");
      const reason = cause ? `it needs ${cause.name}` : null;
      if ((task.state === "blocked" ? task.reason : null) === reason) continue;
      updateTask(store, task.id, { state: cause ? "blocked" : "queued", reason });
      if (cause && task.state === "queued") blocked.push(task);
      changed = true;
    }
  }
  return blocked;
}

export function outcomeOfTask({ state }: TaskRow): "done" | "lost" | undefined {
  if (state === "landed" || state === "unchanged") return "done";
  return state === "failed" || state === "blocked" || state === "dropped" ? "lost" : undefined;
}

function addTask(caller: Caller, team: Team, task: NewTask & { id: string }): number {
  const { store } = caller.runtime;
  const { id: name, title, body, check } = task;
  if (!TASK_ID.test(name)) {
    throw new LmctlError("usage", `"${excerpt(name, 70)}" can't be a task's id`, {
      hint: "use up to 60 letters, digits, - _ and ., beginning with a letter or digit",
    });
  }
  if (taskNamed(store, team.path, name)) {
    throw new LmctlError("invalid", `There is already a task ${name}`, {
      hint: "choose another id",
    });
  }
  checkText(title + body);
  if (check) refuseUnknownCheck(caller, team.path, check);
  const member = task.for === undefined ? undefined : findMember(team, task.for);
  if (member && !mayEdit(member)) {
    throw new LmctlError("invalid", `${member.alias} can't change files, so it can't do a task`);
  }
  const isLong = title.length > TITLE_CHARS;
  return addTaskRow(store, {
    team: team.path,
    name,
    title: excerpt(title.replace(/\s+/g, " "), TITLE_CHARS),
    body: isLong ? `${title}\n${body}` : body,
    afterJson: JSON.stringify(task.after ?? []),
    listKey: task.key,
    forId: member?.id,
    checkCommand: check || undefined,
    addedById: isOperator(caller) ? undefined : senderOf(caller)?.id,
  });
}

export function mayEdit({ line }: TeamMember): boolean {
  return line.provider !== "" && line.access !== "read";
}

/** Older tasks can't come after new ones, so a circle can only be among the new ones. */
function refuseBadOrder(store: Store, added: readonly TaskRow[]): void {
  const before = new Map(added.map((task) => [
    task.id,
    afterOf(task).map((name) => taskNamed(store, task.team, name)?.id ?? refuseUnknown(task, name)),
  ]));
  for (let left = Infinity; before.size < left;) {
    left = before.size;
    for (const [id, others] of before) if (!others.some((o) => before.has(o))) before.delete(id);
  }
  const stuck = added.filter(({ id }) => before.has(id)).map(({ name }) => name);
  if (stuck.length === 0) return;
  const names = excerpt(stuck.join(", "), 200);
  throw new LmctlError("invalid", `These tasks would wait for each other for ever: ${names}`);
}

function refuseUnknown(task: TaskRow, name: string): never {
  const why = `"${excerpt(task.title, 50)}" is to come after ${name}, but there is no such task`;
  throw new LmctlError("invalid", why, { hint: "`lmctl task list` shows the ids" });
}

/** A member can retry or drop only the tasks that it added. */
function findOwnTask(caller: Caller, name: TaskName): TaskRow {
  const task = findTask(caller, name);
  if (isOperator(caller) || task.addedById === senderOf(caller)?.id) return task;
  throw new LmctlError("access_denied", `Task ${task.name} isn't yours, so a person must do that`);
}
