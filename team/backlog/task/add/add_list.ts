/** Brings a team's backlog in line with a list: it adds what is new, and updates what hasn't started. */
import {
  setTaskList,
  type Store,
  taskById,
  taskNamed,
  type TaskRow,
  tasksOfTeam,
  taskTexts,
  updateTask,
} from "../../../base/store/mod.ts";
import { noteUse } from "../../../members/access/mod.ts";
import { findTeamfile, loadTeam, type Team } from "../../../members/teamfile/mod.ts";
import { type Caller, isOperator, senderOf } from "../../../programs/runtime/mod.ts";
import type { ListedTask } from "../../list/mod.ts";
import {
  checkedFields,
  insertTask,
  nameMaker,
  type NewTask,
  refuseTooMany,
  storedTexts,
  TASK_ID,
} from "./add_tasks.ts";
import { tasksOfList } from "./match_list.ts";
import { outcomeOfTask, refuseBadOrder, updateBlocked } from "../task_order.ts";
import { afterOf, type TaskView, taskView } from "../task_view.ts";

type Item = ListedTask & Pick<NewTask, "issue">;

export interface TaskList {
  /** `file:` and a path from the teamfile's folder, or any other words. A piped list has none. */
  name?: string;
  items: readonly Item[];
  /** Gives the changes, and keeps none. */
  dryRun?: boolean;
}

export interface ListChanges {
  added: TaskView[];
  updated: TaskView[];
  /** Tasks that hadn't started when their items were finished. */
  dropped: TaskView[];
  /** Tasks that differ from their items, and stay as they are because they have started. */
  started: TaskView[];
  /** Tasks that haven't started, and whose items have left the list. They stay queued. */
  gone: TaskView[];
  /** How many open items had been added before, and weren't updated. */
  known: number;
  passedOver: { id?: string; title: string; reason: string }[];
}

const FINISHED_IN_LIST = "its list says that it is finished or set aside";
const PUT_OFF = /deferred|hold|review/;

/** Makes all of the changes, or none. */
export function addList(caller: Caller, teamfile: string | undefined, list: TaskList): ListChanges {
  const { store } = caller.runtime;
  const team = loadTeam(store, findTeamfile(caller, teamfile));
  if (list.dryRun) return store.rehearse(() => applyList(caller, team, list));
  noteUse(caller, team);
  return store.transaction(() => applyList(caller, team, list));
}

function applyList(caller: Caller, team: Team, { name, items: given }: TaskList): ListChanges {
  const { store } = caller.runtime;
  const { list, tasks, left, others } = tasksOfList(caller, team, { name, items: given });
  const items = heldBack(given, (key) => (tasks.get(key)?.startedAt ?? null) !== null);
  const mayChange = (task: TaskRow): boolean =>
    (isOperator(caller) || task.addedById === senderOf(caller)?.id) && isUnstarted(task);
  const finished = items.filter((item) => item.finished);
  const dropped = finished.flatMap(({ key }) => tasks.get(key) ?? [])
    .filter((task) => mayChange(task) && task.state !== "dropped");
  for (const { id } of dropped) {
    updateTask(store, id, { state: "dropped", reason: FINISHED_IN_LIST, endedAt: Date.now() });
  }

  const open = items.filter((item) => !item.finished);
  const fresh = open.filter(({ key }) => !tasks.has(key) && !others.has(key));
  refuseTooMany(store, team.path, fresh.length);
  const names = namesFor(store, team.path, fresh);
  for (const [key, task] of [...tasks, ...others]) names.set(key, task.name);
  // What the list calls finished holds nothing up, unless its task has started and may yet land.
  for (const { key } of finished) {
    const task = tasks.get(key);
    if (!task || isUnstarted(task) || outcomeOfTask(task) === "lost") names.delete(key);
  }
  const orderOf = (
    { needs = [], after = [] }: Item,
  ): string[] => [...new Set([...needs.flatMap((key) => names.get(key) ?? []), ...after])];

  const added = fresh.map((item) => {
    const id = insertTask(caller, team, {
      ...item,
      id: names.get(item.key) ?? "",
      after: orderOf(item),
    });
    setTaskList(store, id, { list, key: item.key });
    return { id };
  });
  const inList = new Set([...tasks.values()].map(({ name }) => name.toLowerCase()));
  const [updated, started]: TaskRow[][] = [[], []];
  for (const item of open) {
    const task = tasks.get(item.key);
    if (!task) continue;
    // An order, a check or a member that a flag once gave stays when the flag is left out.
    const kept = afterOf(task).filter((name) => !inList.has(name.toLowerCase()));
    const after = orderOf({ ...item, after: [...kept, ...item.after ?? []] });
    if (mayChange(task)) {
      if (update(caller, team, { task, item: { ...item, after } })) updated.push(task);
    } else if (task.startedAt !== null && task.state !== "dropped" && differs(caller, task, item)) {
      started.push(task);
    }
  }
  refuseBadOrder(store, tasksOfTeam(store, team.path, ["queued", "blocked"]));
  updateBlocked(store, team.path);

  const views = (rows: { id: number }[]): TaskView[] =>
    rows.map(({ id }) => taskView(store, taskById(store, id), true));
  return {
    added: views(added),
    updated: views(updated),
    dropped: views(dropped),
    started: views(started),
    gone: views(left.filter((task) => isUnstarted(task) && task.state !== "dropped")),
    known: open.length - added.length - updated.length,
    passedOver: finished.map(({ id, title, finished = "" }) => ({ id, title, reason: finished })),
  };
}

/** Sets aside the items that need one which is only put off, since nothing would make them wait. */
function heldBack(items: readonly Item[], hasStarted: (key: string) => boolean): Item[] {
  const open = items.filter(({ key, finished }) => !finished && !hasStarted(key));
  const links = open.flatMap((item) => item.needs?.map((key) => ({ key, item })) ?? []);
  const needing = Map.groupBy(links, ({ key }) => key);
  const lacking = items.filter(({ key, finished = "" }) =>
    PUT_OFF.test(finished) && !hasStarted(key)
  );
  const reasons = new Map<Item, string>();
  for (const { key, id, title } of lacking) {
    for (const { item } of needing.get(key) ?? []) {
      if (reasons.has(item)) continue;
      reasons.set(item, `it needs ${id ?? `"${title}"`}`);
      lacking.push(item);
    }
  }
  return items.map((item) => ({ ...item, finished: reasons.get(item) ?? item.finished }));
}

/** Items are named by their ids. If another task has one of those, they all get a suffix: `1-2`. */
function namesFor(store: Store, team: string, items: readonly Item[]): Map<string, string> {
  const withIds = Map.groupBy(
    items,
    ({ id = "" }) => TASK_ID.test(`${id}-999`) ? id.toLowerCase() : "",
  );
  withIds.delete("");
  let suffix = "";
  for (let n = 2; withIds.keys().some((id) => taskNamed(store, team, id + suffix)); n++) {
    suffix = `-${n}`;
  }
  const named = new Set(withIds.values().map(([first]) => first));
  const freeName = nameMaker(store, team, new Set(withIds.keys()));
  return new Map(items.map((item) => [item.key, named.has(item) ? item.id + suffix : freeName()]));
}

/** A task that its list took out comes back when its item is opened again. */
function isUnstarted({ startedAt, state, reason }: TaskRow): boolean {
  return startedAt === null &&
    (state === "dropped" ? reason === FINISHED_IN_LIST : ["queued", "blocked"].includes(state));
}

function differs(caller: Caller, task: TaskRow, item: Item): boolean {
  const { title, body } = storedTexts(caller, item);
  return title !== task.title || body !== taskTexts(caller.runtime.store, task.id).body;
}

/** Gives whether there was anything to change. */
function update(
  caller: Caller,
  team: Team,
  { task, item }: { task: TaskRow; item: Item },
): boolean {
  const given = checkedFields(caller, team, item);
  const { forId = task.forId, checkCommand = task.checkCommand, issue = task.issue } = given;
  const afterJson = JSON.stringify(item.after);
  const isSame = forId === task.forId && checkCommand === task.checkCommand &&
    issue === task.issue &&
    item.after?.toSorted().join() === afterOf(task).sort().join() && !differs(caller, task, item);
  if (isSame && task.state !== "dropped") return false;
  updateTask(caller.runtime.store, task.id, {
    ...{ ...storedTexts(caller, item), forId, checkCommand, issue, afterJson },
    ...{ state: "queued", reason: null, endedAt: null },
  });
  return true;
}
