/** Adds tasks to a team's backlog. */
import { noteUse, refuseUnknownCheck } from "../../../members/access/mod.ts";
import { LmctlError } from "../../../error.ts";
import { checkText } from "../../../talk/mail/mod.ts";
import { type Caller, isOperator, senderOf, textFrom } from "../../../programs/runtime/mod.ts";
import {
  addTaskRow,
  countTasks,
  type Store,
  taskById,
  taskNamed,
} from "../../../base/store/mod.ts";
import { findMember, findTeamfile, loadTeam, type Team } from "../../../members/teamfile/mod.ts";
import { excerpt } from "../../../words.ts";
import { refuseUnfitLine } from "../task_lines.ts";
import { refuseBadOrder, updateBlocked } from "../task_order.ts";
import { type TaskView, taskView } from "../task_view.ts";

export interface NewTask {
  id?: string;
  title: string;
  body: string;
  after?: string[];
  for?: string;
  check?: string;
  /** The issue of the team's repository that its commit closes. */
  issue?: number;
}

const MAX_OPEN_TASKS = 10_000;
const TITLE_CHARS = 200;
export const TASK_ID = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,59}$/u;

/** A task from one text, whose first line is its title. */
export function taskFromText(text: string): Pick<NewTask, "title" | "body"> {
  checkText(text);
  const [title, ...rest] = text.trim().split(/\r\n?|\n/);
  return { title: title.trim(), body: rest.join("\n") };
}

export function addTask(caller: Caller, teamfile: string | undefined, task: NewTask): TaskView {
  const { store } = caller.runtime;
  const team = loadTeam(store, findTeamfile(caller, teamfile));
  noteUse(caller, team);
  return store.transaction(() => {
    refuseTooMany(store, team.path, 1);
    const id = insertTask(caller, team, { ...task, id: task.id ?? nameMaker(store, team.path)() });
    refuseBadOrder(store, [taskById(store, id)]);
    updateBlocked(store, team.path);
    return taskView(store, taskById(store, id), false);
  });
}

export function refuseTooMany(store: Store, team: string, more: number): void {
  const { landed: _landed, unchanged: _same, dropped: _dropped, ...open } = countTasks(store, team);
  const total = Object.values(open).reduce((sum, n) => sum + n, 0);
  if (total + more <= MAX_OPEN_TASKS) return;
  throw new LmctlError("invalid", "A team can have at most 10,000 tasks that aren't finished", {
    hint: `it has ${total}; run or drop some first`,
  });
}

/** Gives t1, t2 and so on, but for the names that tasks have, and those in `given`, in lower case. */
export function nameMaker(store: Store, team: string, given?: ReadonlySet<string>): () => string {
  let total = Object.values(countTasks(store, team)).reduce((sum, n) => sum + n, 0);
  return () => {
    do total++; while (given?.has(`t${total}`) || taskNamed(store, team, `t${total}`));
    return `t${total}`;
  };
}

export function insertTask(caller: Caller, team: Team, task: NewTask & { id: string }): number {
  const { store } = caller.runtime;
  const name = task.id;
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
  return addTaskRow(store, {
    team: team.path,
    name,
    ...storedTexts(caller, task),
    ...checkedFields(caller, team, task),
    afterJson: JSON.stringify(task.after ?? []),
    addedById: isOperator(caller) ? undefined : senderOf(caller)?.id,
  });
}

/** A title that is too long is cut, and the body then begins with all of it. */
export function storedTexts(caller: Caller, task: NewTask): Pick<NewTask, "title" | "body"> {
  const [title, body] = [textFrom(caller, task.title), textFrom(caller, task.body)];
  return {
    title: excerpt(title.replace(/\s+/g, " "), TITLE_CHARS),
    body: title.length > TITLE_CHARS ? `${title}\n${body}` : body,
  };
}

/** Refuses what a caller may not ask for. Only a person's task can close an issue. */
export function checkedFields(
  caller: Caller,
  team: Team,
  task: NewTask,
): { forId?: number; checkCommand?: string; issue?: number } {
  checkText(task.title + task.body);
  if (task.check) refuseUnknownCheck(caller, team.path, task.check);
  const member = task.for === undefined ? undefined : findMember(team, task.for);
  if (member) refuseUnfitLine(caller, { team, member });
  const issue = isOperator(caller) ? task.issue : undefined;
  return { forId: member?.id, checkCommand: task.check || undefined, issue };
}
