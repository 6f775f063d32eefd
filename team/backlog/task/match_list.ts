/** Which task each item of a list was added as. Ids and titles count only within their list. */
import type { ListedRow } from "../../base/store/mod.ts";
import { fold, ITEM_ID } from "../list/mod.ts";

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

/**
 * The tasks of the items, by key, and the lists that those are in. Besides the list called `name`,
 * any that `mayBeIt` allows is this list if its items are mostly the same, as after a rename.
 */
export function matchList(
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

/** Whether an item is a checkbox in the text of a bullet that store format 2 took for one task. */
export function oldPartFinder(rows: readonly ListedRow[]): (item: Item) => ListedRow | undefined {
  const parts = new Map(
    rows.filter(({ list, key }) => list === UNKNOWN_LIST && key.startsWith("title:")).flatMap((
      row,
    ) =>
      [...row.body.matchAll(/^\W*\[ ?\] *(.+)/gm)].map(([, title]) => [fold(title), row] as const)
    ),
  );
  return ({ title }) => parts.get(fold(title));
}
