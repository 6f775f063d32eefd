/** Adds tasks to a team's backlog. */
import { noteUse, refuseUnknownCheck } from "../../members/access/mod.ts";
import { LmctlError } from "../../error.ts";
import { checkText } from "../../talk/mail/mod.ts";
import { type Caller, isOperator, senderOf, textFrom } from "../../programs/runtime/mod.ts";
import { addTaskRow, countTasks, taskById, taskListedAs, taskNamed } from "../../base/store/mod.ts";
import { findMember, findTeamfile, loadTeam, type Team } from "../../members/teamfile/mod.ts";
import { excerpt } from "../../words.ts";
import type { ListedTask } from "./read_task_list.ts";
import { refuseUnfitLine } from "./task_lines.ts";
import { refuseBadOrder, updateBlocked } from "./task_order.ts";
import { type TaskView, taskView } from "./task_view.ts";

export interface NewTask extends Omit<ListedTask, "key"> {
  /** Identifies an item of a list, so that one that was added before isn't added again. */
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

function addTask(caller: Caller, team: Team, task: NewTask & { id: string }): number {
  const { store } = caller.runtime;
  const { id: name, check } = task;
  const [title, body] = [textFrom(caller, task.title), textFrom(caller, task.body)];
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
  if (member) refuseUnfitLine(caller, { team, member });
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
