/** Which task each item of a list was added as. Ids and titles count only within their list. */
import { dirname, join } from "node:path";
import { isGone } from "../../../base/platform/mod.ts";
import {
  type ListedRow,
  listedTasks,
  setTaskList,
  type Store,
  taskById,
  type TaskRow,
} from "../../../base/store/mod.ts";
import type { Team } from "../../../members/teamfile/mod.ts";
import { type Caller, isOperator } from "../../../programs/runtime/mod.ts";
import { fold, ITEM_ID } from "../../list/mod.ts";
import { storedTexts } from "./add_tasks.ts";

type Item = Pick<ListedRow, "key" | "title" | "body">;
/** Gives what an item and its task have in common, or nothing if the item has no such thing. */
type Trait = (item: Item) => string | undefined;

/** The list of all that store format 2 added, whichever list it really came from. */
const UNKNOWN_LIST = "";

const byKey: Trait = ({ key }) => key;
/** A Markdown item's key is its title, with the id that begins it. Either may be edited. */
const byWords: Trait = ({ key, title }) =>
  key.startsWith("title:")
    ? fold(title.replace(/^\* /, "").replace(ITEM_ID, "").replace(/^\W+/, "")) || undefined
    : undefined;
const byId: Trait = ({ key, title }) => key.startsWith("title:") ? title.match(ITEM_ID)?.[1] : key;

interface TasksOfList {
  /** The name that new tasks are stored under. */
  list: string;
  /** By their items' keys. */
  tasks: Map<string, TaskRow>;
  /** Tasks that do an item's work but aren't cut as it is, so that they can't be updated from it. */
  others: Map<string, TaskRow>;
  /** The list's tasks that have no item. */
  left: TaskRow[];
}

/** Finds the tasks of a list's items, and notes that they are this list's. */
export function tasksOfList(
  caller: Caller,
  team: Team,
  { name, items }: { name?: string; items: readonly Item[] },
): TasksOfList {
  const { store } = caller.runtime;
  const stored = items.map((item) => ({ key: item.key, ...storedTexts(caller, item) }));
  const before = listedTasks(store, team.path).filter(({ list }) => list === name);
  if (name?.startsWith("file:") && isOperator(caller) && isAnotherList(store, stored, before)) {
    const list = `input:${crypto.randomUUID()}`;
    for (const { id, key } of before) setTaskList(store, id, { list, key });
  }
  const rows = listedTasks(store, team.path);
  const mayBeIt = (list: string): boolean =>
    name === undefined || !list.startsWith("file:") ||
    isGone(join(dirname(team.path), list.slice("file:".length)));
  const matched = matchList(stored, rows, { name, mayBeIt });
  const list = name ?? (matched.own[0]?.list || `input:${crypto.randomUUID()}`);
  const oldTaskOf = oldTaskFinder(rows);
  const [tasks, others] = [new Map<string, TaskRow>(), new Map<string, TaskRow>()];
  for (const item of stored) {
    const [row, old] = [matched.tasks.get(item.key), oldTaskOf(item)];
    if (old && (!row || row === old)) others.set(item.key, taskById(store, old.id));
    else if (row) {
      tasks.set(item.key, taskById(store, row.id));
      // What a piped list shares with another stays in that one, which may be read again.
      const now = { list: name ?? (row.list || list), key: item.key };
      const isMoved = row.list !== now.list || row.key !== now.key;
      if (isMoved && isOperator(caller)) setTaskList(store, row.id, now);
    }
  }
  const found = new Set(matched.tasks.values().map(({ id }) => id));
  const left = before.filter(({ id }) => !found.has(id));
  return { list, tasks, others, left: left.map(({ id }) => taskById(store, id)) };
}

/** Whether a file whose list was worked on now has other items throughout, under the same ids. */
function isAnotherList(store: Store, items: readonly Item[], rows: readonly ListedRow[]): boolean {
  const { same, others } = compare(items, rows);
  return same.length === 0 && others > 1 &&
    rows.some(({ id }) => taskById(store, id).startedAt !== null);
}

/**
 * The tasks of the items, by key, and the lists that those are in. Besides the list called `name`,
 * any that `mayBeIt` allows is this list if its items are mostly the same, as after a rename.
 */
function matchList(
  items: readonly Item[],
  rows: readonly ListedRow[],
  { name, mayBeIt }: { name?: string; mayBeIt: (list: string) => boolean },
): { tasks: Map<string, ListedRow>; own: ListedRow[] } {
  const lists = Map.groupBy(rows, ({ list }) => list);
  const own = [
    ...lists.get(name ?? "\0") ?? [],
    ...[...lists].flatMap(([list, rows]) => {
      if (list === name || !mayBeIt(list)) return [];
      const { same, others } = compare(items, rows);
      if (same.length === 0 || same.length < others) return [];
      return list === UNKNOWN_LIST ? same : rows;
    }),
  ];
  const tasks = new Map<string, ListedRow>();
  const free = new Set(own);
  for (const trait of [byKey, byWords, byId]) {
    const waiting = Map.groupBy(free, trait);
    for (const item of items.filter((item) => !tasks.has(item.key) && trait(item) !== undefined)) {
      const row = waiting.get(trait(item))?.shift();
      if (row && free.delete(row)) tasks.set(item.key, row);
    }
  }
  return { tasks, own };
}

/** The tasks that are items of the list, and how many other items have the id of some task. */
function compare(
  items: readonly Item[],
  rows: readonly ListedRow[],
): { same: ListedRow[]; others: number } {
  const [withWords, withId] = [byWords, byId].map((trait) => Map.groupBy(rows, trait));
  const withKey = Map.groupBy(rows, byKey);
  const same = new Set<ListedRow>();
  let others = 0;
  for (const item of items) {
    const [words, id] = [byWords(item), byId(item)];
    const found = (words && withWords.get(words)) ||
      (withKey.get(item.key) ?? []).filter((row) =>
        fold(row.title) === fold(item.title) || (item.body !== "" && row.body === item.body)
      );
    for (const row of found) same.add(row);
    if (found.length === 0 && id && withId.has(id)) others++;
  }
  return { same: [...same], others };
}

/**
 * Store format 2 cut Markdown differently: it took a plain bullet with the checkboxes under it for
 * one task, and 1.1 for a task beside 1. This gives the task that holds such an item, or begins it.
 */
function oldTaskFinder(rows: readonly ListedRow[]): (item: Item) => ListedRow | undefined {
  const old = rows.filter(({ list, key }) => list === UNKNOWN_LIST && key.startsWith("title:"));
  const partsOf = ({ body }: Item): string[] =>
    [...body.matchAll(/^\W*\[ ?\] *(.+)/gm)].map(([, title]) => fold(title));
  const holders = new Map(old.flatMap((row) => partsOf(row).map((part) => [part, row])));
  const byTitle = new Map(old.map((row) => [fold(row.title), row]));
  return (item) => {
    const own = byTitle.get(fold(item.title));
    if (!own) return holders.get(fold(item.title));
    return partsOf(item).some((part) => byTitle.has(part)) ? own : undefined;
  };
}
